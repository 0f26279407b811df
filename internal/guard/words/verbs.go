package words

import "github.com/theseus/theseus/internal/text/lazy"

// A Force says how surely a verb means a change, and so how much else must point to one.
type Force int

// The forces, from the weakest.
const (
	NoVerb      Force = iota
	OpensForm         // mostly leads to a form: /posts/add
	AlsoPlace         // names a place too: /mail/trash
	NeedsObject       // changes what it is aimed at: /orders/3/cancel, but not /checkout/cancel
	Changes           // is seldom anything else
	Destroys          // is never anything else
	SignsOut
)

var forces = ranked(map[Force]string{
	OpensForm: `add create update set change import copy submit upload rename invite reply register switch pay buy book
		transfer modify withdraw reserve`,
	AlsoPlace: `archive trash spam block star flag pin bookmark favorite favourite sticky done end ship make run build
		trigger share start watch join resume stop leave grant release rate`,
	NeedsObject: `cancel close reopen reset clear empty accept decline deny confirm verify move duplicate clone merge
		follow like dislike vote subscribe mute hide dismiss mark complete resolve pause abort send save insert install
		upgrade downgrade drop promote demote refund void checkin reorder finish increment decrement fulfil fulfill
		claim renew redeem rotate expire invalidate kick lock assign sort execute exec generate rebuild reindex retry
		rerun sync synchronize acknowledge repair optimize prune clean cleanup vacuum recalculate rescan migrate undo
		ack snooze borrow enroll enrol bump restock relaunch recheck redeploy deploy actualize postpone
		verschieben sperren déplacer verrouiller mover subir bajar sposta переместить`,
	Changes: `del activate deactivate reactivate enable disable approve unapprove disapprove reject publish unpublish
		revert rollback restore undelete untrash unspam unarchive revoke terminate ban unban unblock unlock suspend
		unsuspend unsubscribe unfollow unlike unstar unflag unpin unwatch unmute unhide unassign unlink unenrol unenroll
		unshare unset upvote downvote toggle uninstall kill restart reboot shutdown flush truncate resend regenerate
		discard detach disconnect impersonate optout moveup movedown addtocart bulkedit requeue loginas masquerade
		aktivieren deaktivieren freigeben entsperren veröffentlichen activer désactiver approuver publier monter
		descendre activar desactivar habilitar deshabilitar aprobar ativar desativar attiva disattiva abilita disabilita
		activeren deactiveren inschakelen uitschakelen włącz wyłącz включить отключить выключить
		启用 禁用 停用 上移 下移 有効化 無効化 활성화 비활성화`,
	Destroys: `delete remove destroy erase purge wipe expunge supprimer effacer retirer loeschen löschen entfernen
		eliminar elimina rimuovi borrar excluir apagar verwijderen radera slett usun usuń smazat удалить
		删除 刪除 移除 削除 삭제`,
	SignsOut: `logout logoff signout signoff endsession slo abmelden ausloggen deconnexion uitloggen cerrarsesion`,
})

// These lists tell what a verb means beside other words.
var (
	// objects are what a verb may be written together with: deleteuser, markallread.
	objects = NewSet(`all allread read unread as asread patrolled to up down asc desc this now user users item items
		post posts page pages file files comment comments draft message msg account cart basket wishlist cache session
		record entry row selected order task id ids admin password bulk submit btn status state domain group role
		topic service server site host device module plugin theme rule job token feed member active default flag
		favorite favorites backup`)
	// With one of its SureObjects a weaker verb needs nothing else: clear_cache, add-to-cart.
	SureObjects = map[string]Set{
		"add": NewSet(`to cart basket wishlist`), "mark": NewSet(`all allread asread read unread`),
		"clear": stores, "empty": stores, "reset": stores, "close": stores, "cancel": stores,
	}
	stores = NewSet(`cache trash log logs data database db queue history account subscription membership cart basket`)

	// questionStarts lead a question about a change (canDelete), and questionEnds end one (deleteDialog).
	questionStarts = NewSet(`get show display find fetch load count preview browse is can has may allow with without
		include exclude only no not after before on ask`)
	questionEnds = NewSet(`form dialog modal popup preview confirm confirmation success`)
	// Describing words end the name of a thing about a change: publish_date, Remove filter.
	Describing = NewSet(`count policy info help date time at by from icon text url uri reason options guide filter
		filters search results`)

	// Reading words say that something is fetched.
	Reading = NewSet(`get list show view display search find query filter fetch load count preview browse read print
		download export compare diff autocomplete suggest lookup details success`)
	// Pages are the few actions that only ever open a page.
	Pages = NewSet(`edit show view preview`)
	// screens name a page when an action has no changing verb.
	screens = NewSet(`edit editor new open detail index compose info report history help form popup login signin
		authenticate authorize callback overview summary select profile setup markup startup manage inspect zoom`)
	// nouns, like plurals, name a page when an action has no other words.
	nouns = NewSet(`home main dashboard admin account user group system config pref mail inbox calendar addressbook tree
		media image file page tab about recent backlink log graph chart map feed rss raw source next previous and or
		table board project album artist gallery thread topic forum category article timeline sitemap thumbnail avatar
		people person member author password product customer ticket issue event photo task queue folder all
		day week month year agenda contact client device server zone domain network schema template engine roadmap
		module invoice pdf xml json html blob matrix catalog library wiki blog faq data content usage`)
	nounEnding = lazy.Compile(`..([^s]s|tion|sion|ment|ity|ance|ence|ory|ary|[^g]age|ator|ership|ness)$`)
	gluedRead  = lazy.Compile(`^(get|show|view|list|edit|new|search|display|load)...|.(details|info)$`)
)
