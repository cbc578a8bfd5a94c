"""The listings. Every name, address and figure in them is made up."""

from benchmarks.healing.listing import Field as F
from benchmarks.healing.listing import Listing
from benchmarks.healing.values import RANK, age, day, image, number, several, text

PERSON = (
    "{Ada|Bruno|Chloe|Dev|Elif|Femi|Greta|Hugo|Imani|Jonas|Keiko|Luis|Mara|Nils} "
    "{Okafor|Lindqvist|Marsh|Tanaka|Varga|Quill|Haddad|Brennan|Sousa|Pike|Novak|Achterberg}"
)
USER = "{quiet|rusty|blue|odd|lazy|north|tiny}{otter|finch|byte|moth|kettle|fox}{||_##|#}"
TOWN = "{Ash|Brack|Cold|Dun|Elm|Fern|Holm|Kings|Marl}{ford|wick|bury|mouth|stead|ton}"
FIRM = "{Alder|Brightwell|Corvid|Delta Row|Evergreen|Foxglove|Granite|Halcyon|Ironbark|Juniper}"
STREET = "## {Mill|Church|Orchard|Station|Harbour|Tanner|Beacon} {Lane|Road|Street|Close}"
TEAM = f"{TOWN} {{United|Rovers|Athletic|Town|Wanderers}}"
STORY = (
    "{Why we rewrote|Lessons from running|A visual guide to|The hidden cost of|Debugging|"
    "What nobody tells you about} {our scheduler|a tiny compiler|SQLite|mesh networks|"
    "font rendering|solar inverters|tape backups} {in production|on a budget|at sea|by hand}"
)
WORK = (
    "{The Last|A Winter|The Glass|Beyond the|The Silent|Notes from the|The Salt} "
    "{Orchard|Harbour|Cartographer|Lantern|Meridian|Archive|Ferry|Garden|Signal|Tide|Observatory}"
    "{||| Revisited| and Other Stories}"
)
BLURB = (
    "{A closer look at|An honest account of|New evidence on|Everything we learned about} "
    "{what went wrong|a decade of change|the people involved|an unlikely success}, "
    "{with figures and maps|told by those who were there|and what comes next|in plain words}."
)
ORT = "{Alten|Birken|Eschen|Falken|Linden|Rosen|Tannen}{bach|burg|feld|hausen|stedt}"
VILLE = "{Beau|Clair|Mont|Roche|Val|Belle}{fort|lieu|val|court|rive}{||-sur-Mer|-les-Bains}"

# fmt: off
_ALL = [
    Listing("furniture-shop", "Living room", 36, "ul.products", """
        li.product[a.product-image[img[photo]] h2.product-title[a[name]] span.brand[brand]
            span.stars@aria-label[rating]
            span.price[del[span.amount[old]] ins?old[span.amount[price]]]
            button.add-to-cart['Add to basket']]""", {
        "name": F("Product", text("{Oslo|Marlow|Tove|Arden|Juno|Kiln} {oak|walnut|linen|rattan} "
                                  "{armchair|side table|bookcase|floor lamp|bench}"), "/p/{slug}"),
        "photo": F("Photo", image("/media/###/####.jpg")),
        "brand": F("Brand", text(f"{FIRM} Home")),
        "rating": F("Rating", number(2.5, 5, "{} out of 5", digits=1, changes=0.3)),
        "price": F("Price", number(30, 1400, "${}", digits=2, currency="USD", changes=0.3)),
        "old": F("Was", number(1.2, 1.6, "${}", digits=2, currency="USD", times="price"),
                 share=0.4),
    }, pages=3, sidebar=True),
    Listing("utility-shop", "Trail gear", 16, "div.grid.grid-cols-4.gap-6", """
        div.rounded-lg.border.p-4[img.w-full.rounded[photo] a.font-semibold.text-lg[name]
            p.text-sm.text-gray-500[colour] div.flex.gap-2[span.font-bold[price]
                span.text-sm.text-gray-500[stock] span.text-sm.text-gray-500[reviews]]]""", {
        "name": F("Item", text("{Ridge|Scree|Tarn|Fell|Cairn} {Lite|Pro|Storm|Trek} "
                               "{jacket|tent|stove|pack|boots}"), "/gear/{id}"),
        "photo": F("Image", image("https://cdn.gear.example/i/######.webp")),
        "colour": F("Colour", text("{Moss|Slate|Rust|Ink|Sand} {green|grey|red|blue}")),
        "price": F("Price", number(15, 420, "£{}", digits=2, currency="GBP", changes=0.4)),
        "stock": F("Stock", number(2, 60, "{} in stock", changes=1)),
        "reviews": F("Reviews", number(2, 90, "{} reviews", changes=0.6)),
    }, classes="utility"),
    Listing("hashed-market", "Second-hand cameras", 24, "div.sc-1x9fk2", """
        div.sc-8hq0zt[a.sc-k3m1pa[img.sc-77bd0e[photo] div.sc-p0w2nn[h3.sc-d41x8c[name]
            div.sc-9zzq1r[price] div.sc-a6t5ye[span.sc-u2c7vv[state] span.sc-u2c7vv[town]]]]]""", {
        "name": F("Listing", text("{Lumo|Kestrel|Optar|Veld} {X|FM|Z}## "
                                  "{body|with kit lens|rangefinder|boxed}"), "/itm/{id}"),
        "photo": F("Picture", image("/thumbs/#######.jpg")),
        "price": F("Price", number(40, 1900, "€{}", currency="EUR", changes=0.3)),
        "state": F("Condition", text("{Like new|Good|Well used|For parts}")),
        "town": F("Location", text(TOWN)),
    }, pages=2, classes="hashed"),
    Listing("two-row-news", "Top stories", 40, "table.itemlist", """
        tr.story[td.rank[rank] td.headline[a.storylink[title] span.site['(' site ')']]]
        tr.details[td[] td.subtext[span.score[points] ('by ' a.user[user]) span.age[age] ' | '
            a.comments[comments]]] tr.spacer[]""", {
        "rank": F("No.", RANK),
        "title": F("Story", text(STORY), "https://blog.example/{slug}"),
        "site": F("Site", text("{longform|devnotes|wired-up|fieldlog|papertrail}.example")),
        "points": F("Points", number(3, 600, "{} points", changes=1)),
        "user": F("By", text(USER), "/user?id={slug}"),
        "age": F("Posted", age(18)),
        "comments": F("Comments", number(1, 300, "{} comment|{} comments", changes=0.9),
                      "/item?id={row}"),
    }, pages=2),
    Listing("link-board", "Hottest links", 25, "ol.stories", """
        li.story[div.votes[votes] div.details[span.link[a[title]] span.tags[a.tag*[tags]]
            div.byline[('via ' a.author[user]) span.when[age] ' | ' span.count[comments]]]]""", {
        "title": F("Link", text(STORY), "/s/{id}/{slug}"),
        "votes": F("Votes", number(1, 140, changes=1)),
        "tags": F("Tags", several("{linux|design|hardware|rust|maths|web|history}", 3),
                  "/t/{slug}"),
        "user": F("Submitter", text(USER), "/u/{slug}"),
        "age": F("Age", age(60)),
        "comments": F("Discussion", number(1, 80, "{} comment|{} comments", changes=0.8)),
    }, sidebar=True),
    Listing("newspaper", "Local news", 12, "section.river", """
        article.teaser[figure.teaser-media[img[photo]] span.kicker[section]
            h3.teaser-headline[a[title]] p.standfirst[summary]
            footer.teaser-meta[span.byline['By ' author] time.published[date]]]""", {
        "title": F("Headline", text(f"{TOWN} {{council backs|residents oppose|school wins}} "
                                    "{new bridge|library plan|flood scheme|bus cuts}"),
                   "/news/{slug}"),
        "photo": F("Photo", image("/img/2025/#####.jpg"), share=0.7),
        "section": F("Section", text("{Politics|Transport|Education|Environment}")),
        "summary": F("Summary", text(BLURB, look="prose")),
        "author": F("Author", text(PERSON)),
        "date": F("Published", day("MMMM d, y")),
    }, sidebar=True),
    Listing("job-board", "Open roles", 30, "div.job-list", """
        div.job[h2.job-title[a[role]] div.job-meta[span.company[company] span.location[town]
            span.contract[contract]] div.salary[salary] ul.skills[li.skill*[skills]]
            span.posted['Posted ' age]]""", {
        "role": F("Role", text("{Senior|Junior|Lead|Staff|Principal} {Data|Platform|Payments|QA|"
                               "Mobile} {Engineer|Analyst|Designer|Manager}"), "/jobs/{id}"),
        "company": F("Company", text(f"{FIRM} {{Labs|Systems|Health}}")),
        "town": F("Location", text(TOWN)),
        "contract": F("Type", text("{Full-time|Part-time|Contract}")),
        "salary": F("Salary", number(32000, 98000, "£{}", digits=-3, currency="GBP"), share=0.65),
        "skills": F("Skills", several("{Python|SQL|Figma|Kotlin|Terraform|React|Excel}", 4)),
        "age": F("Posted", age(400)),
    }, pages=3, sidebar=True),
    Listing("festivals", "What is on", 14, "div.events", """
        div.event[h3.event-name[a[name]] div.dates[span.start['From ' time[start]]
            span.end['Until ' time[end]]] p.venue[venue] p.tickets[price]]""", {
        "name": F("Event", text(f"{TOWN} {{Jazz|Book|Cider|Film|Folk}} {{Festival|Week|Fair}}"),
                  "/events/{slug}"),
        "start": F("Starts", day("d MMM y")),
        "end": F("Ends", day("d MMM y", after="start")),
        "venue": F("Venue", text("{Corn|Guild|Drill|Market} {Hall|Exchange|Yard}")),
        "price": F("Tickets", number(5, 80, "£{}", digits=2, currency="GBP", changes=0.2)),
    }, sidebar=True),
    Listing("property", "Homes for sale", 27, "div.results-grid", """
        article.home[img.home-photo[photo] div.home-price[price]
            ul.home-facts[li[beds] li[baths] li[area]] address.home-address[a[address]]
            small.agent['Listed by ' agent]]""", {
        "address": F("Address", text(f"{STREET}, {TOWN}"), "/homes/{id}"),
        "photo": F("Photo", image("/photos/######_1.jpg")),
        "price": F("Price", number(180e3, 1.3e6, "${}", digits=-3, currency="USD", changes=0.25)),
        "beds": F("Bedrooms", number(1, 5, "{} bed|{} beds")),
        "baths": F("Bathrooms", number(1, 4, "{} bath|{} baths")),
        "area": F("Area", number(520, 3800, "{} sq ft")),
        "agent": F("Broker", text(f"{FIRM} Realty")),
    }, pages=3),
    Listing("town-statistics", "Towns in figures", 32, "table.wikitable", None, {
        "town": F("Town", text(f"{{|||East |West |Upper }}{TOWN}"), "/wiki/{slug}"),
        "then": F("Population 2010", number(4000, 90000)),
        "now": F("Population 2020", number(0.9, 1.2, times="then")),
        "homes": F("Households", number(0.35, 0.5, times="then")),
        "area": F("Area (km²)", number(8, 140, digits=1)),
        "height": F("Elevation (m)", number(4, 420)),
    }, classes="none"),
    Listing("share-prices", "Market movers", 20, "table.quotes", None, {
        "name": F("Company", text(f"{FIRM} {{Mining|Energy|Foods|Bank|Pharma|Rail}}"), "/q/{id}"),
        "last": F("Last", number(8, 400, digits=2, changes=1)),
        "high": F("52-week high", number(1.15, 1.5, digits=2, times="last")),
        "low": F("52-week low", number(0.5, 0.84, digits=2, times="last")),
        "yield": F("Yield", number(0.4, 7, "{}%", digits=2, changes=1)),
        "volume": F("Volume", number(2e4, 9e6, changes=1)),
    }, sidebar=True),
    Listing("league-table", "County league", 18, "table", None, {
        "rank": F("Pos", RANK),
        "team": F("Team", text(TEAM), "/teams/{slug}"),
        "won": F("Won", number(2, 16, changes=0.5)),
        "drawn": F("Drawn", number(1, 10, changes=0.3)),
        "lost": F("Lost", number(2, 16, changes=0.5)),
        "scored": F("For", number(15, 60, changes=0.9)),
        "conceded": F("Against", number(15, 60, changes=0.9)),
    }, classes="none"),
    Listing("match-results", "Results", 15, "div.fixtures", """
        div.match[time.match-date[date] div.side.home[span.team[home] span.goals[scored]]
            div.side.away[span.vs['v'] span.team[away] span.goals[conceded]]
            span.crowd['Attendance: ' crowd] a.report[report]]""", {
        "home": F("Home", text(TEAM)),
        "scored": F("Home goals", number(0, 5)),
        "away": F("Away", text(TEAM)),
        "conceded": F("Away goals", number(0, 4)),
        "date": F("Date", day("EEE d MMM y")),
        "crowd": F("Attendance", number(300, 9000)),
        "report": F("Report", text("{Match report|Highlights}"), "/match/{row}"),
    }),
    Listing("trade-directory", "Find a tradesperson", 22, "div.directory", """
        div.entry[h4.org[name] span.trade[trade] div.contact[span.tel[phone] span.email[email]
            span.locality[town]]]""", {
        "name": F("Business", text(f"{FIRM} {{& Sons|Services|Brothers|Works|Ltd|and Co}}")),
        "trade": F("Trade", text("{Plumber|Roofer|Electrician|Joiner|Glazier}")),
        "phone": F("Phone", text("01632 960###", look="code")),
        "email": F("Email", text("{info|hello|office}@{fixit|trade|works}###.example",
                                 look="email"), share=0.75),
        "town": F("Town", text(TOWN)),
    }, pages=2),
    Listing("labelled-staff", "Staff directory", 10, "div", """
        div[h3[name] p['Department: ' unit] p['Office: ' room] p['Phone: ' phone]
            p['Fax: ' fax]]""", {
        "name": F("Name", text(PERSON)),
        "unit": F("Department", text("{Geology|Music|Admissions|Linguistics|Estates}")),
        "room": F("Office", text("{North|South|Old} Wing {A|B|C}##")),
        "phone": F("Phone", text("(20#) 555-01##", look="code")),
        "fax": F("Fax", text("(20#) 555-01##", look="code")),
    }, classes="none"),
    Listing("preprints", "Recent submissions", 20, "dl.papers", """
        dt[a.identifier[code]] dd[div.list-title[title] div.list-authors[a*,[authors]]
            div.list-comments[span.descriptor['Comments:'] note]
            div.list-subjects[span.descriptor['Subject:'] subject]]""", {
        "code": F("Identifier", text("PP-25##.#####", look="code"), "/abs/{slug}"),
        "title": F("Title", text("{Sparse|Robust|Bayesian|Causal|Scalable} {estimation|inference|"
                                 "search|sampling} {for|in|without} {river networks|noisy graphs|"
                                 "protein folding|small telescopes}")),
        "authors": F("Authors", several(PERSON, 4), "/a/{slug}"),
        "note": F("Comments", text("## pages, # figures{||, to appear}"), share=0.6),
        "subject": F("Subject", text("{Statistics|Astrophysics|Machine Learning|Ecology}")),
    }, pages=2),
    Listing("glossary", "Sailing terms", 12, "dl.glossary", """
        dt.term[a[term]] dd.definition[p.sense[sense] span.origin['Origin: ' origin]
            span.revised['Revised: ' revised]]""", {
        "term": F("Term", text("{Fore|Main|Top|Jib|Mizzen}{stay|sheet|halyard|boom|cleat}"),
                  "/terms/{slug}"),
        "sense": F("Meaning", text("{A line|A spar|A fitting} that {holds|raises|trims|steadies} "
                                   "the sail {in light airs|when running|at anchor|on a reach}.",
                                   look="prose")),
        "origin": F("Origin", text("{Dutch|Old Norse|French|Low German}"), share=0.7),
        "revised": F("Revised", day("MMM d, y", changes=0.2)),
    }),
    Listing("journal", "Articles in this volume", 9, "ul.toc", """
        li.toc-item[h3.article-title[a[title]] div.authors[span.author*,[authors]]
            p.abstract[abstract] div.history[span.received['Received: ' received]
            span.accepted['Accepted: ' accepted]] span.doi[doi] span.cited['Cited by ' cited]]""", {
        "title": F("Article", text("{Grazing|Drought|Night lighting|Road salt} {alters|predicts|"
                                   "limits} {moth|lichen|newt|seedling} {diversity|growth}"),
                   "/article/{id}"),
        "authors": F("Authors", several(PERSON, 5)),
        "abstract": F("Abstract", text(BLURB, look="prose")),
        "received": F("Received", day("d MMMM y")),
        "accepted": F("Accepted", day("d MMMM y", after="received")),
        "doi": F("DOI", text("10.5555/eco.2025.####", look="code")),
        "cited": F("Citations", number(0, 40, changes=0.5)),
    }, sidebar=True),
    Listing("forum", "Workshop talk", 30, "ul.topiclist", """
        li.row[div.topic[a.topictitle[topic] div.starter['Started by ' a.username[starter]]]
            div.posts[replies] div.views[views]
            div.lastpost['Last post by ' (a.username[last] span.date[age])]]""", {
        "topic": F("Topic", text("{Help with|Best glue for|Restoring|Finishing|Is it worth fixing} "
                                 "{an old|a warped|my first|a cracked} {lathe|canoe|workbench|"
                                 "guitar neck|sash window}"), "/viewtopic?t={id}"),
        "starter": F("Started by", text(USER), "/member/{slug}"),
        "replies": F("Replies", number(2, 90, "{} replies", changes=0.7)),
        "views": F("Views", number(40, 9000, "{} views", changes=1)),
        "last": F("Last post by", text(USER, changes=0.5), "/member/{slug}"),
        "age": F("Last activity", age(100)),
    }, pages=2, sidebar=True),
    Listing("questions", "Newest questions", 15, "div.flex.flex-col", """
        div.flex.border-b.py-4[div.w-24.text-right[div.text-sm[span.font-medium[votes] ' votes']
            div.text-sm[span.font-medium[answers] ' answers']
            div.text-sm[span.font-medium[views] ' views']]
            div.flex-1[h3.text-lg[a.text-blue-600[title]] div.mt-2[a.rounded.px-2*[tags]]
            span.text-xs[user]]]""", {
        "title": F("Question", text("{How do I|Why can I not|Is it safe to} {merge|cache|sort|"
                                    "stream} {nested lists|large files|time zones|two tables}?"),
                   "/questions/{id}"),
        "votes": F("Votes", number(0, 14, changes=0.6)),
        "answers": F("Answers", number(0, 6, changes=0.4)),
        "views": F("Views", number(8, 900, changes=1)),
        "tags": F("Tags", several("{python|sql|pandas|bash|json|regex|csv}", 4), "/tagged/{slug}"),
        "user": F("Asked by", text(USER)),
    }, classes="utility", sidebar=True),
    Listing("plain-books", "Books in print", 11, "ul", """
        li[a[title] ' · ' i[author] ' · ' span[press] ' · ' span[pages] ' · ' b[price]]""", {
        "title": F("Title", text(WORK), "/books/{slug}.html"),
        "author": F("Author", text(PERSON)),
        "press": F("Publisher", text(f"{FIRM} Press")),
        "pages": F("Length", number(90, 640, "{} pages")),
        "price": F("Price", number(6, 35, "${}", digits=2, currency="USD", changes=0.2)),
    }, classes="none"),
    Listing("tenders", "Open tenders", 8, "div.notices", """
        section.notice[h2[a[title]] dl.summary[(dt['Reference'] dd[code]) (dt['Buyer'] dd[buyer])
            (dt['Published'] dd[opened]) (dt['Deadline'] dd[closes])
            (dt['Value'] dd[value])]]""", {
        "title": F("Notice", text("{Supply|Repair|Inspection|Cleaning} of {street lights|"
                                  "school kitchens|footbridges|fleet vehicles|lifts}"),
                   "/notice/{id}"),
        "code": F("Reference", text("{TN|RFQ}-2025-####", look="code")),
        "buyer": F("Buyer", text(f"{TOWN} Council")),
        "opened": F("Published", day("y-MM-dd")),
        "closes": F("Deadline", day("y-MM-dd", after="opened", changes=0.2)),
        "value": F("Value", number(2e4, 9e5, "€{}", digits=-3, currency="EUR"), share=0.7),
    }),
    Listing("recipes", "Weeknight dinners", 18, "div.css-1r7ky0e", """
        div.css-x81kq2[img.css-9pa8cd[photo] span.css-b4dge1[badge] h3.css-1h3ad0[a[name]]
            p.css-t0e4sr[blurb] div.css-70qvj9[span.css-m3ta00['Prep: ' prep]
            span.css-m3ta00['Cook: ' cook]] div.css-f00t3r[span.css-ch1p5x*[diets]]]""", {
        "name": F("Recipe", text("{Smoky|Lemony|One-pan|Crispy|Miso} {chickpea|leek|salmon|tofu} "
                                 "{stew|traybake|noodles|pie}"), "/recipes/{slug}"),
        "photo": F("Photo", image("/assets/dish-#####.jpg")),
        "badge": F("Badge", text("{New|Staff pick|Reader favourite}"), share=0.4),
        "blurb": F("About", text("{Ready in a flash|Freezes well|Made from the cupboard}, {and|yet}"
                                 " {good enough for guests|loved by children|better the next day}.",
                                 look="prose"), share=0.7),
        "prep": F("Prep", number(5, 35, "{} min")),
        "cook": F("Cook", number(10, 55, "{} min")),
        "diets": F("Diet", several("{Vegan|Gluten-free|Low salt|Dairy-free}", 3), share=0.7),
    }, classes="hashed", sidebar=True),
    Listing("plans", "Server plans", 6, "div.plans", """
        div.plan[h3.plan-name[name] div.plan-price[price] ul.plan-specs[li[cores] li[memory]
            li[disk]] p.setup['Setup fee: ' setup] button.cta['Order now']]""", {
        "name": F("Plan", text("{Sprout|Grove|Summit|Harbor|Comet} {S|M|L|XL}")),
        "price": F("Monthly", number(5, 90, "${}", digits=2, currency="USD", changes=0.4)),
        "cores": F("CPU", number(2, 32, "{} cores")),
        "memory": F("Memory", number(2, 64, "{} GB RAM")),
        "disk": F("Storage", number(40, 900, "{} GB SSD", digits=-1)),
        "setup": F("Setup fee", number(5, 60, "${}", digits=2, currency="USD")),
    }),
    Listing("departures", "Ferry crossings", 40, "table.table.table-striped", None, {
        "code": F("Sailing", text("{NV|SL|KB}-####", look="code")),
        "origin": F("From", text(TOWN)),
        "goal": F("To", text(TOWN)),
        "date": F("Date", day("MM/dd/y")),
        "adult": F("Adult fare", number(18, 90, "${}", digits=2, currency="USD", changes=0.3)),
        "child": F("Child fare", number(0.4, 0.7, "${}", digits=2, currency="USD", times="adult")),
        "note": F("Notes", text("{Foot passengers only|No pets|Cafe closed}"), share=0.35),
    }, pages=2, classes="utility"),
    Listing("german-cars", "Gebrauchtwagen", 24, "div.trefferliste", """
        article.inserat[img.bild[photo] h2.titel[a[name]] div.preis[price]
            ul.daten[li.km[distance] li.leistung[power] li.kraftstoff[fuel]]
            p.anbieter[span.ort[town] ' · ' span.datum['Online seit ' date]]]""", {
        "name": F("Fahrzeug", text("{Falke|Merkur|Adria|Nordwind} {Kombi|Coupé|Kasten|Sport} "
                                   "{1.4|1.6|2.0} {Basis|Komfort}"), "/inserat/{id}"),
        "photo": F("Bild", image("/bilder/######.jpg")),
        "price": F("Preis", number(2500, 42000, "{} €", digits=-1, locale="de", currency="EUR",
                                   changes=0.3)),
        "distance": F("Kilometerstand", number(9000, 220000, "{} km", digits=-2, locale="de")),
        "power": F("Leistung", number(60, 240, "{} PS")),
        "fuel": F("Kraftstoff", text("{Benzin|Diesel|Hybrid|Elektro}")),
        "town": F("Standort", text(ORT)),
        "date": F("Online seit", day("dd.MM.y", "de")),
    }, pages=2, language="de", sidebar=True),
    Listing("german-flats", "Mietwohnungen", 13, "table.angebote", None, {
        "name": F("Wohnung", text("{Helle|Ruhige|Sanierte} {Altbau|Dach|Garten}wohnung in " + ORT),
                  "/expose/{id}"),
        "rent": F("Kaltmiete", number(380, 1600, "{} €", digits=2, locale="de", currency="EUR")),
        "total": F("Warmmiete", number(1.15, 1.35, "{} €", digits=2, locale="de", currency="EUR",
                                       times="rent")),
        "area": F("Fläche", number(28, 130, "{} m²", digits=1, locale="de")),
        "rooms": F("Zimmer", number(1, 5)),
        "age": F("Eingestellt", age(200, "vor {} Stunde|vor {} Stunden|vor {} Tag|vor {} Tagen")),
    }, language="de"),
    Listing("french-courses", "Stages et ateliers", 21, "ul.liste-stages", """
        li.stage[h3.stage__titre[a[name]] p.stage__lieu['Lieu : ' town]
            p.stage__debut['Début : ' start] p.stage__fin['Fin : ' end]
            p.stage__tarif[price] p.stage__places[places]]""", {
        "name": F("Stage", text("{Initiation à la|Découverte de la|Atelier de|Semaine de} {poterie|"
                                "gravure|reliure|voile|vannerie} {en famille|pour adultes|d’été}"),
                  "/stages/{id}"),
        "town": F("Lieu", text(VILLE)),
        "start": F("Début", day("d MMMM y", "fr")),
        "end": F("Fin", day("d MMMM y", "fr", after="start")),
        "price": F("Tarif", number(45, 1400, "{} €", digits=2, locale="fr", currency="EUR")),
        "places": F("Places", number(2, 14, "{} places", changes=0.7), share=0.8),
    }, pages=3, language="fr"),
    Listing("japanese-shop", "お茶の通販", 20, "ul.itemList", """
        li.itemList__unit[p.itemImg[a[img[photo]]] p.itemName[a[name]] p.shopName[shop]
            p.itemPrice[price] div.itemInfo[span.review['レビュー：' reviews]
            span.release['発売日：' date]]]""", {
        "name": F("商品名", text("{有機|特上|深蒸し|手摘み}{煎茶|ほうじ茶|玄米茶|抹茶|和紅茶} "
                              "{お徳用|ギフト箱|ティーバッグ|缶入り}"), "/item/{id}"),
        "photo": F("画像", image("/img/goods/######.jpg")),
        "shop": F("ショップ", text("{青葉|山風|月見|朝霧}{園|茶舗|製茶}")),
        "price": F("価格", number(480, 8800, "{}円", digits=-1, currency="JPY", changes=0.3)),
        "reviews": F("レビュー", number(1, 400, "{}件", changes=0.7)),
        "date": F("発売日", day("y年M月d日", "ja")),
    }, pages=2, language="ja", sidebar=True),
]
# fmt: on

LISTINGS = {listing.name: listing for listing in _ALL}
