package intent

import (
	"regexp"

	"github.com/theseus/theseus/internal/guard/words"
)

// A force says how surely a verb means a change, and so how much else must point to one.
type force int

const (
	noVerb      force = iota
	opensForm         // mostly leads to a form: /posts/add
	alsoPlace         // names a place too: /mail/trash, /build/12
	needsObject       // changes what it is aimed at: /orders/3/cancel, but not /checkout/cancel
	changes           // is seldom anything else
	destroys          // is not even that as a parameter's name
	signsOut
)

var verbs = ranked(map[force]string{
	opensForm: `add create update set change import copy submit upload rename invite reply register switch pay buy book
		transfer`,
	alsoPlace: `archive trash spam block star flag pin bookmark favorite favourite sticky done end ship make run build
		trigger share start`,
	needsObject: `cancel close reopen reset clear empty accept decline deny confirm verify move duplicate clone merge
		follow like dislike vote subscribe watch join leave mute hide dismiss mark complete resolve stop pause resume
		abort send save insert install upgrade downgrade drop restore promote demote grant refund void checkin reorder
		finish increment decrement fulfil fulfill claim renew redeem rotate expire invalidate kick lock assign sort
		execute exec generate rebuild reindex retry rerun sync acknowledge repair optimize prune
		verschieben sperren déplacer verrouiller mover subir bajar sposta переместить`,
	changes: `activate deactivate reactivate enable disable approve unapprove disapprove reject publish unpublish revert
		rollback undelete untrash unspam unarchive revoke terminate ban unban unblock unlock suspend unsuspend
		unsubscribe unfollow unlike unstar unflag unpin unwatch unmute unhide unassign unlink unenrol unenroll unshare
		upvote downvote toggle uninstall kill restart reboot shutdown flush truncate resend regenerate discard detach
		disconnect impersonate optout moveup movedown addtocart
		aktivieren deaktivieren freigeben entsperren veröffentlichen activer désactiver approuver publier monter
		descendre activar desactivar habilitar deshabilitar aprobar ativar desativar attiva disattiva abilita disabilita
		activeren deactiveren inschakelen uitschakelen włącz wyłącz включить отключить выключить`,
	destroys: `delete del remove destroy erase purge wipe expunge supprimer effacer retirer loeschen löschen entfernen
		eliminar elimina rimuovi borrar excluir apagar verwijderen radera slett usun usuń smazat удалить`,
	signsOut: `logout logoff signout signoff endsession slo abmelden ausloggen deconnexion uitloggen cerrarsesion`,
})

// unspacedVerb finds delete, enable, disable and move up or down in scripts that put no space between words.
var unspacedVerb = regexp.MustCompile(`删除|刪除|移除|启用|禁用|停用|上移|下移|削除|有効化|無効化|삭제|비활성화`)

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
	// asking words lead a question about a change (canDelete), and asksFirst words end one (deleteDialog).
	asking = words.NewSet(`get show display find fetch load count preview browse is can has may allow with without
		include exclude only no not after before on ask`)
	asksFirst = words.NewSet(`form dialog modal popup preview confirm confirmation success`)
	// showing words make an action a read, when it has no changing verb.
	showing = words.NewSet(`get list show view display search find query filter fetch load count preview browse edit
		editor new open read details detail index print download export compare diff compose info report history help
		form popup login signin authenticate authorize callback autocomplete suggest lookup overview summary select`)
	pageActions = words.NewSet(`edit show view preview`)
	// nouns, like plurals, name a page when an action has no other words.
	nouns = words.NewSet(`home main dashboard admin profile account user group system config pref mail inbox calendar
		addressbook tree media image file page tab about recent backlink log graph chart map feed rss raw source next
		previous and or`)
	// describing words end the name of a thing about a change: publish_date, Remove filter.
	describing = words.NewSet(`count policy info help date time at by from icon text url uri reason options guide filter
		filters search results`)
	// prose words make a name a title: how-to-delete-a-user.
	prose = words.NewSet(`a an the how why what when your you our of in and or is for do`)
	// Under manuals everything is reading matter, and the children of shelves are named by people: /wiki/Delete.
	manuals = words.NewSet(`docs doc documentation help guide guides manual manuals man reference ref faq kb learn
		tutorial tutorials howto handbook glossary apidocs javadoc developer developers blob tree examples`)
	shelves = words.NewSet(`wiki blog blogs news article articles question questions tag tags tagged topic topics
		category categories search support library dictionary define commands package packages icons`)
	// ledgers list past actions, so an action beside one is a filter.
	ledgers = words.NewSet(`log logs audit auditlog history events activity activities search reports changes`)

	// objects are what a verb is written together with: deleteuser, markallread.
	objects = words.NewSet(`all allread read unread as asread patrolled to up down asc desc this now user users item
		items post posts page pages file files comment comments draft message msg account cart basket wishlist cache
		session record entry row selected order task id ids admin password bulk submit btn`)
	baskets = words.NewSet(`cart basket wishlist`)
	// emptying verbs need no id when their object is one of the stores.
	emptying = words.NewSet(`clear empty reset purge flush wipe truncate close cancel`)
	stores   = words.NewSet(`cache trash log logs data database db queue history account subscription membership cart
		basket all`)
	// makesNew verbs take the id of a parent while they only show a form: ?action=create&project_id=3.
	makesNew    = words.NewSet(`add create reply import copy register upload`)
	signingIn   = words.NewSet(`complete resume verify finish`)
	listening   = words.NewSet(`subscribe watch follow join resume update sync`)
	alsoFilters = words.NewSet(`done end start ship make clear reset run build`)
	alsoThings  = words.NewSet(`watch join resume stop leave grant`)
	// leaving verbs, as labels, mostly leave a dialog, shape a list or lead to a form.
	leaving = words.NewSet(`cancel close clear reset sort save send confirm clone insert watch`)

	// actionNames name an action for sure. moduleNames do so unless another stands beside them, and modeNames may.
	actionNames = words.NewSet(`action act do op operation cmd command task method func function fn call verb subaction
		doaction bulkaction aktion accion acao azione`)
	moduleNames = words.NewSet(`task op`)
	modeNames   = words.NewSet(`mode a sa event intent job exec submit commit button btn`)
	routeNames  = words.NewSet(`route r q path page controller url uri`)
	nextStops   = words.NewSet(`url uri path`)
	searching   = words.NewSet(`s q query search keyword keywords filter`)
	// typed parameters hold what a person wrote or picked to narrow a list.
	typed = words.NewSet(`s q query search keyword keywords term terms filter filters find status state tag tags type
		category label subject sort order orderby view tab referer referrer`)
	contentNames = words.NewSet(`name title value email text body content comment qty quantity amount`)
	states       = words.NewSet(`active enabled disabled published visible hidden locked approved status state`)
	switchedOn   = words.NewSet(`1 true yes on`)
	switchedOff  = words.NewSet(`0 -1 false no off`)
	// counters hold numbers that identify nothing.
	counters = words.NewSet(`page paged p offset limit start size count rows width height w h year month day m v ver
		version t ts time timestamp rand`)

	codeTypes = words.NewSet(`js mjs cjs css map woff woff2 ttf otf eot wasm ts mts cts tsx jsx vue svelte astro mdx scss
		sass less styl`)
	imageTypes   = words.NewSet(`png jpg jpeg gif svg webp avif ico bmp`)
	fileTypes    = words.NewSet(`md txt rst pdf zip gz mp3 mp4 webm ogg wav csv`)
	programTypes = words.NewSet(`php asp aspx ashx jsp do action cgi pl py cfm json`)
)
