"""The words of the planted corpus, as (English, German) pairs."""

Pair = tuple[str, str]


def _pairs(text: str) -> list[Pair]:
    return [(english, german) for english, german in (entry.strip().split("=") for entry in text.split(";"))]


NOUNS = {
    "er": _pairs(
        """table=Tisch; chair=Stuhl; key=Schlüssel; hat=Hut; coat=Mantel; spoon=Löffel; plate=Teller;
        mirror=Spiegel; carpet=Teppich; suitcase=Koffer; ball=Ball; pot=Topf; ring=Ring; basket=Korb;
        broom=Besen; bucket=Eimer; belt=Gürtel; printer=Drucker; oven=Ofen; helmet=Helm"""
    ),
    "sie": _pairs(
        """lamp=Lampe; bag=Tasche; clock=Uhr; bottle=Flasche; cup=Tasse; jacket=Jacke; fork=Gabel;
        candle=Kerze; chain=Kette; door=Tür; blanket=Decke; guitar=Gitarre; doll=Puppe; pan=Pfanne;
        vase=Vase; bench=Bank; ladder=Leiter; brush=Bürste; flute=Flöte; drum=Trommel"""
    ),
    "es": _pairs(
        """book=Buch; bed=Bett; car=Auto; knife=Messer; picture=Bild; shirt=Hemd; dress=Kleid; tent=Zelt;
        boat=Boot; pillow=Kissen; shelf=Regal; piano=Klavier; glass=Glas; rope=Seil; bicycle=Fahrrad;
        cable=Kabel; window=Fenster; towel=Handtuch; barrel=Fass; net=Netz"""
    ),
}
# Each determiner's forms for a masculine, feminine and neuter noun.
NOMINATIVE = {"the": "der die das", "my": "mein meine mein", "this": "dieser diese dieses"}
ACCUSATIVE = {"the": "den die das", "a": "einen eine ein", "my": "meinen meine mein"}

SUBJECTS = _pairs("I=ich habe; we=wir haben")
PARTICIPLES = _pairs(
    "bought=gekauft; found=gefunden; ordered=bestellt; sold=verkauft; fetched=geholt; cleaned=gereinigt"
)
PAST_TIMES = _pairs("yesterday=gestern; today=heute; recently=neulich; earlier=vorhin")
ARRIVALS = _pairs("arrived=angekommen; disappeared=verschwunden; turned up=aufgetaucht")
QUALITIES = _pairs(
    """old=alt; new=neu; big=groß; small=klein; heavy=schwer; expensive=teuer; cheap=billig;
    beautiful=schön; dirty=schmutzig; clean=sauber; ugly=hässlich; practical=praktisch"""
)
DEGREES = _pairs("very=sehr; rather=ziemlich; really=wirklich; quite=ganz")

GREETINGS = _pairs(
    """Good morning=Guten Morgen; Good evening=Guten Abend; Hello=Hallo; Welcome=Willkommen;
    Many thanks=Vielen Dank; Good luck=Viel Glück"""
)
TITLES = _pairs("Mr=Herr; Ms=Frau")
SURNAMES = ["Weber", "Braun", "Wolf", "Koch", "Lang", "Roth"]
FIRST_NAMES = ["Anna", "Tom", "Lena", "Paul", "Mia", "Ben"]
# The English opening, then the German verb's familiar and polite form.
MODALS = [
    ("Can you", "Kannst", "Können"),
    ("Do you want to", "Willst", "Wollen"),
    ("Must you", "Musst", "Müssen"),
]
ACTIVITIES = _pairs("come=kommen; work=arbeiten; help=helfen; stay=bleiben; pay=bezahlen; cook=kochen")
NEXT_TIMES = _pairs("today=heute; tomorrow=morgen; later=später; now=jetzt")
MOODS = _pairs("tired=müde; happy=glücklich; ill=krank; busy=beschäftigt; nervous=nervös; punctual=pünktlich")

RELATIVES = {
    "masculine": _pairs("brother=Bruder; father=Vater; uncle=Onkel; son=Sohn"),
    "feminine": _pairs("sister=Schwester; mother=Mutter; aunt=Tante; daughter=Tochter"),
}
VISITS = _pairs("is coming=kommt; is calling=telefoniert; is working=arbeitet; is travelling=verreist")
# The feminine form adds -in.
PROFESSIONS = _pairs(
    """teacher=Lehrer; baker=Bäcker; driver=Fahrer; painter=Maler; singer=Sänger; gardener=Gärtner;
    waiter=Kellner; pilot=Pilot; author=Autor; judge=Richter; dancer=Tänzer; researcher=Forscher"""
)

# These name no person and no thing, so one that follows a cue cannot be mistaken for the cue.
ASIDES = _pairs(
    """Nobody knows why.=Niemand weiß warum.; We are still waiting.=Wir warten noch.;
    I am glad.=Ich bin froh.; We had to laugh.=Wir mussten lachen.; I have little time.=Ich habe wenig Zeit.;
    Everyone is here.=Alle sind hier.; We are at home.=Wir sind zu Hause.;
    I slept badly.=Ich habe schlecht geschlafen."""
)
