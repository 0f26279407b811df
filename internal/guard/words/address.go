package words

// These lists tell what the parts of an address are for.
var (
	// Prose words make a name a title: how-to-delete-a-user.
	Prose = NewSet(`a an the how why what when your you our of in and or is for do`)
	// Under Manuals everything is reading matter, and the children of Shelves are named by people: /wiki/Delete.
	Manuals = NewSet(`docs doc documentation help guide guides manual manuals man reference ref faq kb learn tutorial
		tutorials howto handbook glossary apidocs javadoc developer developers blob tree examples`)
	Shelves = NewSet(`wiki blog blogs news article articles question questions tag tags tagged topic topics category
		categories search support library dictionary define commands package packages icons t threads stories`)
	// Ledgers list past actions, so an action beside one is a filter.
	Ledgers = NewSet(`log logs audit auditlog history events activity activities search reports changes`)

	// MakesNew verbs take the id of a parent while they only show a form: ?action=create&project_id=3.
	MakesNew = NewSet(`add create reply import register upload`)
	// SigningIn verbs are steps of a sign-on, and Listening verbs open a stream.
	SigningIn = NewSet(`complete resume verify finish reset`)
	Listening = NewSet(`subscribe watch follow join resume update sync`)
	// AlsoFilters are verbs that, as a parameter's whole name, mostly shape a list.
	AlsoFilters = NewSet(`done end start ship make clear reset run build submit release rate`)
	// leaving verbs, as labels, mostly leave a dialog, shape a list or lead to a form.
	leaving = NewSet(`cancel close clear reset sort save send confirm clone insert set`)

	// ActionNames name an action for sure. ModuleNames do so unless another stands beside them, and ModeNames may.
	ActionNames = NewSet(`action act do op operation cmd command task method func function fn call verb subaction
		doaction bulkaction aktion accion acao azione`)
	ModuleNames = NewSet(`task op`)
	ModeNames   = NewSet(`mode a sa event intent job exec submit commit button btn`)
	RouteNames  = NewSet(`route r q page controller`)
	// SearchNames mark a search form. TypedNames hold what a person wrote or picked to narrow a list.
	SearchNames = NewSet(`s q query search keyword keywords filter`)
	TypedNames  = NewSet(`s q query search keyword keywords term terms filter filters find status state tag tags type
		category label subject sort order orderby view tab referer referrer ns`)
	// ContentNames hold what a form would store, StateNames what a switch sets, and CounterNames identify nothing.
	ContentNames = NewSet(`name title value email text body content comment qty quantity amount`)
	StateNames   = NewSet(`active enabled disabled published visible hidden locked approved status state admin
		featured private public sticky read seen completed paid closed resolved archived suspended blocked`)
	CounterNames = NewSet(`page paged p offset limit start size count rows width height w h year month day m v ver
		version t ts time timestamp rand`)
	// Incidental names say where a visitor comes from or goes on to, and name no item.
	Incidental = NewSet(`utm ref referer referrer source from via next return redirect back continue
		lang locale plan step`)
	Directions = NewSet(`up down`)
	// Positions are the labels of a switch, or of the answer to "are you sure?".
	Positions = NewSet(`yes no on off enabled disabled active inactive visible hidden`)
	On        = NewSet(`1 true yes on`)
	Off       = NewSet(`0 -1 false no off`)

	// These are file extensions.
	CodeTypes = NewSet(`js mjs cjs css map woff woff2 ttf otf eot wasm ts mts cts tsx jsx vue svelte astro mdx scss sass
		less styl`)
	ImageTypes   = NewSet(`png jpg jpeg gif svg webp avif ico bmp`)
	FileTypes    = NewSet(`md txt rst pdf zip gz mp3 mp4 webm ogg wav csv`)
	ProgramTypes = NewSet(`php asp aspx ashx jsp do action cgi pl py cfm json`)
)
