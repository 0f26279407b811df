package intent

import (
	"slices"

	"github.com/theseus/theseus/profiles/internal/words"
)

// A force says how surely a verb means a change, and so how much else must point to one.
type force int

const (
	noVerb force = iota
	// opensForm verbs mostly lead to a form: /posts/add.
	opensForm
	// alsoPlace verbs name places too: /mail/trash, /blog/archive.
	alsoPlace
	// needsObject verbs change things when aimed at one: /orders/3/cancel, but not /checkout/cancel.
	needsObject
	// changes verbs are seldom anything else.
	changes
	// destroys verbs are not even that as a parameter's name.
	destroys
	signsOut
)

var verbs = ranked(map[force]string{
	opensForm: `add create update set change import copy submit upload rename assign invite reply register
		run build trigger execute exec generate rebuild reindex retry switch pay buy book transfer`,
	alsoPlace: `archive trash spam block lock star flag pin bookmark favorite favourite sticky done end ship make`,
	needsObject: `cancel close reopen reset clear empty accept decline deny confirm verify move duplicate clone merge
		follow like dislike vote subscribe watch join leave mute hide dismiss mark complete resolve stop pause resume abort
		send save insert install upgrade downgrade drop restore promote demote grant refund void checkin reorder
		finish increment decrement fulfil fulfill claim renew redeem rotate expire invalidate kick`,
	changes: `activate deactivate reactivate enable disable approve unapprove disapprove reject publish unpublish revert
		rollback undelete untrash unspam unarchive revoke terminate ban unban unblock unlock suspend unsuspend unsubscribe
		unfollow unlike unstar unflag unpin unwatch unmute unhide unassign unlink unenrol unenroll upvote downvote toggle
		uninstall kill restart reboot shutdown flush truncate resend regenerate discard detach disconnect impersonate optout`,
	destroys: `delete del remove destroy erase purge wipe expunge
		supprimer loeschen löschen entfernen eliminar elimina borrar excluir verwijderen radera usun`,
	signsOut: `logout logoff signout signoff endsession slo abmelden ausloggen deconnexion uitloggen cerrarsesion`,
})

func ranked(lists map[force]string) map[string]force {
	ranks := map[string]force{}
	for rank, list := range lists {
		for word := range words.NewSet(list) {
			ranks[word] = rank
		}
	}
	return ranks
}

var (
	// asking words, first in a name, make it a question about a change: canDelete, showTrash.
	asking = words.NewSet(`get list show view display search find query filter filters fetch load count check preview browse
		is can has may allow with without include exclude only no not sort order after before on ask`)
	// describing words, last in a name, make it a thing about a change: deleteDialog, publish_date.
	describing = words.NewSet(`form dialog modal popup preview list status state history count policy info help date time at by from
		icon button btn label text url uri reason reasons confirmation success options settings guide filter filters search results`)
	// prose words make a name a title: how-to-delete-a-user.
	prose = words.NewSet(`a an the how why what when your you our of in and or is for do`)
	// objects are what a verb is written together with: deleteuser, trashcomment, markallread.
	objects = words.NewSet(`all allread read unread asread patrolled to up down user users item items post posts page pages file files
		comment comments draft message msg account cart tocart cache session record entry row selected order task id ids admin password`)
	// emptying verbs need no id when their object is one of the stores.
	emptying = words.NewSet(`clear empty reset purge flush wipe truncate close cancel`)
	stores   = words.NewSet(`cache trash log logs all data database db queue history account subscription membership`)
	// makesNew verbs take the id of a parent while they only show a form: ?action=create&project_id=3.
	makesNew = words.NewSet(`add create reply import copy register`)
	// signingIn verbs name the steps of single sign-on: /complete/oauth2.
	signingIn = words.NewSet(`complete resume verify finish`)
	// searching parameters make a request a search of the page it is on.
	searching = words.NewSet(`s q query search keyword keywords filter`)
	// alsoFilters are everyday names of parameters: ?make=Ford&end=2024.
	alsoFilters = words.NewSet(`done end ship make`)
	// alsoThings name what a site is about when they lead its paths: /watch/3, /stop/12.
	alsoThings = words.NewSet(`watch join resume stop leave grant`)

	// manuals are path segments, and host names' first labels, under which everything is reading matter.
	manuals = words.NewSet(`docs doc documentation help guide guides manual manuals man reference ref faq kb learn tutorial tutorials
		howto handbook glossary apidocs javadoc developer developers blob tree examples`)
	// shelves are segments whose children are named by people: /wiki/Delete, /tags/delete.
	shelves = words.NewSet(`wiki blog blogs news article articles question questions tag tags tagged topic topics category categories
		search support library dictionary define commands package packages icons`)
	// ledgers list past actions, so an action beside one is a filter: /audit?action=delete.
	ledgers = words.NewSet(`log logs audit auditlog history events activity activities search reports changes`)

	// codeTypes and imageTypes are a site's assets; fileTypes are other things served as they are.
	codeTypes  = words.NewSet(`js mjs css map woff woff2 ttf otf eot wasm ts tsx jsx vue scss less`)
	imageTypes = words.NewSet(`png jpg jpeg gif svg webp avif ico bmp`)
	fileTypes  = words.NewSet(`md txt rst pdf zip gz mp3 mp4 webm ogg wav csv`)

	// actionNames name an action for sure; modeNames may, and so are never recorded.
	actionNames = words.NewSet(`action act do op operation cmd command task method func function fn call verb subaction doaction bulkaction`)
	modeNames   = words.NewSet(`mode a sa event intent job exec submit commit button btn`)
	routeNames  = words.NewSet(`route r q path page controller url uri`)
	// typed parameters hold what a person wrote, or a state to list by.
	typed = words.NewSet(`s q query search keyword keywords term terms text filter filters find status state title name tag tags`)
	// narrowing parameters shape a list, though a site may also route by one.
	narrowing   = words.NewSet(`type category label subject sort order orderby view tab referer referrer`)
	switchedOff = words.NewSet(`0 -1 false no off`)
	// counters hold numbers that identify nothing.
	counters = words.NewSet(`page paged p offset limit start size count rows width height w h year month day m v ver version t ts time timestamp rand`)
	// harmless actions may carry an anti-forgery token and an id and still only read.
	harmless = words.NewSet(`edit editor new open read details detail index print download export compare diff login signin auth
		authenticate authorize callback compose tab next previous info report revisions history media profile admin`)
)

// A phrase is the words of one name: a path segment, a parameter's name or its value.
type phrase []string

func phraseOf(name string) phrase {
	split := words.Split(name)
	for i := 1; i < len(split); i++ {
		if joined := split[i-1] + split[i]; verbs[joined] == signsOut || split[i-1] == "un" {
			split = slices.Replace(split, i-1, i+1, joined)
		}
	}
	if len(split) > 1 && split[0] == "do" {
		return split[1:] // doDelete
	}
	return split
}

func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// asks reports whether the phrase reads or describes, whatever verb it holds.
func (p phrase) asks() bool {
	if len(p) == 0 || asking[p[0]] && p[0] != "order" {
		return true
	}
	// "toggle-status" and "delete-list" act on the thing they name.
	actsOnIt := verbs[p[0]] >= needsObject && slices.Contains([]string{"list", "history", "form", "settings"}, p.last()) ||
		slices.Contains([]string{"set", "change", "update", "toggle", "save"}, p[0]) && !slices.Contains([]string{"filter", "filters", "results", "form", "dialog"}, p.last())
	return describing[p.last()] && !actsOnIt
}

// reads reports whether a phrase with no verb of ours is known to be harmless.
func (p phrase) reads() bool { return p.asks() || asking.HasAny(p) || harmless.HasAny(p) }

// verb returns the strongest verb in the phrase. The weakest kinds count only at its ends.
func (p phrase) verb() (verb string, strength force) {
	if p.asks() {
		return "", noVerb
	}
	if (slices.Contains(p, "add") || slices.Contains(p, "addtocart")) && slices.ContainsFunc(p, isBasket) {
		return "add", changes
	}
	for i, word := range p {
		found, rank := verbIn(word)
		if rank > strength && (rank >= needsObject || i == 0 || i == len(p)-1) {
			verb, strength = found, rank
		}
	}
	return verb, strength
}

func isBasket(word string) bool {
	return slices.Contains([]string{"cart", "basket", "wishlist", "addtocart"}, word)
}

// verbIn also finds a verb that is written together with its object.
func verbIn(word string) (string, force) {
	if rank := verbs[word]; rank != noVerb {
		return word, rank
	}
	const longestVerb = 12
	for i := 2; i < len(word)-1 && i <= longestVerb; i++ {
		head, tail := word[:i], word[i:]
		unmistakable := (head == "delete" || head == "remove") && len(tail) > 2 && tail[0] != 'd' && tail != "able"
		switch {
		case verbs[head] != noVerb && objects[tail] && (tail != "up" || head == "move") || unmistakable:
			return head, verbs[head]
		case verbs[tail] >= changes && (objects[head] || head == "do" || tail == "delete"):
			return tail, verbs[tail]
		}
	}
	return "", noVerb
}

// isFreeText reports whether a parameter of this name holds what a person typed or picked to narrow a list.
func isFreeText(word string) bool { return typed[word] || narrowing[word] }
