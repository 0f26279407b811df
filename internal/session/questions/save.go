package questions

import (
	"slices"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/advice"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/profiles"
)

// canSave reports whether "always" may go into a profile. For a write or a socket it lasts for the session.
func canSave(kind approval.Kind, requests []record.Write) bool {
	mayBeReads := kind == approval.LikelyRead || kind == approval.GuessedCommand
	onSocket := slices.ContainsFunc(requests, func(request record.Write) bool { return request.Kind == traffic.Socket })
	return mayBeReads && !onSocket
}

// save writes a lasting answer to the site's profile, and returns that file's name, or "".
// Whatever is not saved holds for the session all the same, since the gate remembers it.
func (s *Service) save(question approval.Question, answer approval.Answer, requests []record.Write) string {
	if !question.Saves || answer != approval.Always && answer != approval.Site {
		return ""
	}
	addition := profiles.Addition{NamedReads: true}
	if answer == approval.Always {
		addition = s.entriesFor(requests)
	}
	if !addition.NamedReads && len(addition.Reads)+len(addition.Allow) == 0 {
		return ""
	}
	name, err := s.Extend(addition)
	if err != nil {
		const format = "The answer lasts for this session only, as it could not be saved: %s."
		s.Intake.News.Notef(format, s.Intake.Vault.Safe(err.Error()))
		return ""
	}
	return name
}

func (s *Service) entriesFor(requests []record.Write) (addition profiles.Addition) {
	for _, request := range requests {
		switch {
		// A profile outlasts the session, so it may hold no typed text and no token.
		case request.Entry == nil || s.Intake.Journal.Redact(request.Entry.String()) != request.Entry.String():
			const format = "No profile entry would send %s alone, so the answer for it lasts for this session only."
			s.Intake.News.Notef(format, s.Intake.Vault.Safe(request.String()))
		case advice.Key(request.Write) == advice.Reads:
			addition.Reads = append(addition.Reads, *request.Entry)
		default:
			addition.Allow = append(addition.Allow, *request.Entry)
		}
	}
	return addition
}
