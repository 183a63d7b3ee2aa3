about: English to German. The lists were written by a model.
lexicon: de
capitalised_nouns: true

pronouns:
  - source: [it]
    forms:
      nominative: {masculine: er, feminine: sie, neuter: es}
      accusative: {masculine: ihn, feminine: sie, neuter: es}
      dative: {masculine: ihm, feminine: ihr, neuter: ihm}
    stand_ins: {das: es, dies: es}
    unmarked: [es]
    antecedents: &antecedents
      masculine: [der, dieser, den, diesen, einen, keinen, meinen, deinen, seinen, ihren, unseren, euren, ein, kein,
        mein, dein, sein, ihr, unser, euer, dem, diesem, einem, meinem, deinem, seinem, ihrem, unserem, des, eines,
        im, am, zum, vom, beim]
      feminine: [die, diese, eine, keine, meine, deine, seine, ihre, unsere, eure, einer, meiner, deiner, seiner, ihrer,
        unserer, zur, in der, an der, auf der, aus der, bei der, mit der, nach der, von der, vor der, zu der, unter der,
        über der, hinter der, neben der, in dieser, an dieser, auf dieser, aus dieser, mit dieser, von dieser]
      neuter: [das, dieses, ins, ans, ein, kein, mein, dein, sein, ihr, unser, euer, dem, diesem, einem, meinem, deinem,
        seinem, ihrem, unserem, des, eines, im, am, zum, vom, beim]
    subject: nominative
    subject_if:
      - "@'(s|ll|d)\\b"
      - "@ (is|was|has|had|does|did|will|would|could|can|should|must|might|may)(n't)?\\b"
      - "\\b(is|was|does|did|will|would|could|can|should)(n't)? @"
    unless:
      - "@('s| is| was| has been|'s been| will be| started| stopped)? (not |still )?(rain|snow|hail|drizzl)(s|\
        ing|ed)\\b"
      - "@('s| is| was) (not |about |high |almost |nearly )?(time|noon|midnight|(too|getting) late|\\S+ o'clock)\\b"
      - "@('s| is| was) (not |just |only )?(me|you|him|her|us|them|because|that)( *[,.!?]| who| i | you | we )"
      - "@('s| is| was| would be| will be) (not |very |also |so |too |more )*(im)?(possible|important|necessary|\
        likely|unlikely|\
        clear|unclear|true|obvious|said|believed|thought|expected|known|recommended) (than ever )?(that|to|if|whether|for)\\b"
      - ",\"? @ (said|says|added|adds|reported|reports) *([,.]|$)"
      - "@ (seems|seemed|appears|appeared|turns out|turned out|looks) (that|as if|as though)\\b"
      - "@ (takes|took|will take|won't take) (\\w+ ){0,3}(time|long|seconds|minutes|hours|days|weeks|months|years)\\b"
      - "\\b(so be|damn|forget|stop) @ *([,.!]|$)|\\btake @ easy|\\b(get|got) away with @|\\bwhen @ comes to\\b"
    unless_draft: ["@[Dd]as ([a-zäöüß]+e )?[A-ZÄÖÜ]", "@[Ee]s (gibt|gab|gäbe)\\b", "\\b([Gg]ibt|[Gg]ab|gäbe) @es\\b"]
  - source: [its]
    unless_draft: ["@(sein|ihr) *([,.;:!?]|$)"]
    antecedents: *antecedents
    forms:
      "-": {masculine: sein, feminine: ihr, neuter: sein}
      "-e": {masculine: seine, feminine: ihre, neuter: seine}
      "-em": {masculine: seinem, feminine: ihrem, neuter: seinem}
      "-en": {masculine: seinen, feminine: ihren, neuter: seinen}
      "-er": {masculine: seiner, feminine: ihrer, neuter: seiner}
      "-es": {masculine: seines, feminine: ihres, neuter: seines}

also_translates:
  er: [he]
  ihn: [him]
  ihm: [him, he]
  sie: [she, her, they, them]
  Sie: [you, please]
  ihr: [she, her, their, you]
  Ihr: [your]
  das: [the, that, this, which]
  dies: [this, that, which, so]
  sein: [his, be, being, been]
  seine: &his [his]
  seinem: *his
  seinen: *his
  seiner: *his
  seines: *his
  ihre: &hers [her, their]
  ihrem: *hers
  ihren: *hers
  ihrer: *hers
  ihres: *hers
  Ihre: &yours [your]
  Ihrem: *yours
  Ihren: *yours
  Ihrer: *yours
  Ihres: *yours

people:
  cues:
    masculine: [he, him, his, himself, mr]
    feminine: [she, her, hers, herself, mrs, ms]
  unless: [i, you]
  # A relative after a possessive, as in "her father", is somebody else than the sentence's other people.
  stated:
    masculine:
      - "\\b(man|boy|guy|gentleman|male|king|prince|duke|emperor|lord|sir|monk|waiter|hero)\\b"
      - "(?<!her )(?<!his )(?<!their )(?<!'s )\\b(father|dad|son|brother|uncle|nephew|husband|grandfather|boyfriend)\\b"
    feminine:
      - "\\b(\\w*woman|girl|lady|female|queen|nun|maid|heroine|widow|mother|mom|mum|daughter|sister|aunt|niece|wife|\
        grandmother|girlfriend)\\b"
      - "\\b(actr|waitr|princ|duch|empr|host|steward|godd|count|baron|heir|mistr|headmistr|seamstr|priest)ess\\b"
  plural_if:
    - "\\b\\w{2,}(ers|ors|ans|ists|ees|men|ens|ents|ants|ials|ives|ics|ects|als)\\b(?!')"
    - "\\b(staff|people|police|pupils|athletes|judges|chiefs|heads|owners|coaches)\\b"
  plural_determiners: [der, dieser, jener]
  singular_after: [als, ist, war, wurde]
  compound_links: [s]
  endings: [["", in], [e, in]]
  proof: nen
  nouns:
    - [Arzt, Ärztin]
    - [Anwalt, Anwältin]
    - [Koch, Köchin]
    - [Bauer, Bäuerin]
    - [Rat, Rätin]
    - [Graf, Gräfin]
    - [Bischof, Bischöfin]
    - [Abt, Äbtissin]
    - [Prinz, Prinzessin]
    - [Franzose, Französin]
    - [Jude, Jüdin]
    - [Beamter, Beamtin]
    - [Beamte, Beamtin]
    - [Zauberer, Zauberin]
    - [Geschäftsmann, Geschäftsfrau]
    - [Kaufmann, Kauffrau]
    - [Fachmann, Fachfrau]
    - [Kameramann, Kamerafrau]
    - [Staatsmann, Staatsfrau]
    - [Feuerwehrmann, Feuerwehrfrau]
    - [Krankenpfleger, Krankenschwester]
  not_people: [Rat, Rechner, Drucker, Träger, Halter, Schreiber, Zeiger, Zähler, Sender, Empfänger, Behälter, Ordner,
    Server, Editor, Filter, Browser, Motor, Faktor, Generator, Operator, Herr, Gott, Feind, Teil, Wagen, Bohrer, Heft,
    Mensch, Ries, Twitter]
  cases:
    - determiners: [[der, die], [dieser, diese], [jener, jene], [derselbe, dieselbe]]
      adjectives: [[e, e]]
    - determiners: [[ein, eine], [kein, keine]]
      adjectives: [[er, e]]
    - determiners: [[den, die], [diesen, diese], [jenen, jene], [einen, eine], [keinen, keine]]
      adjectives: [[en, e]]
      noun_endings: ["", en]
    - determiners: [[dem, der], [diesem, dieser], [jenem, jener], [einem, einer], [keinem, keiner], [zum, zur],
        [vom, von der], [beim, bei der]]
      adjectives: [[en, en]]
      noun_endings: ["", en]
    - determiners: [[des, der], [dieses, dieser], [jenes, jener], [eines, einer]]
      adjectives: [[en, en]]
      noun_endings: [s, es, en]
    - adjectives: [[er, e]]
  other_determiners: [mein, meine, meinem, meinen, meiner, meines, dein, deine, deinem, deinen, deiner, deines,
    sein, seine, seinem, seinen, seiner, seines, ihr, ihre, ihrem, ihren, ihrer, ihres, unser, unsere, unserem, unseren,
    unserer, unseres, dessen, deren, jeder, jede, jedem, jeden, jedes, alle, aller, allen,
    viele, vieler, vielen, einige,
    einiger, einigen, mehrere, mehrerer, mehreren, beide, beider, beiden, andere, anderer, anderen, zwei, drei, vier,
    herr, herrn, frau]
  indefinite: [ein, einen, einem, eines, eine, einer]
  describing:
    - "(\\b(is|was|be|been|being|becomes?|became|becoming|remains|remained|as)|'s) (\\w+ ){0,2}an? "
    - "\\w, an? [^.]*, "
    - "^an? [^,]*, "
  relatives: [[der, die], [den, die], [dem, der], [dessen, deren]]
  pronouns:
    feminine: {er: sie, ihn: sie, ihm: ihr, seine: ihre, seinem: ihrem, seinen: ihren, seiner: ihrer, seines: ihres}

invariable: [aber, oder, er, sie, später, früher, wieder, weiter, immer, unter, über, hinter, außer, hier, eher, vorher,
  bisher, seither, daher, leider, weder, entweder, sicher, wer, wie, sowie, wurde, wurden, werden, waren, hatte, hatten,
  haben, wäre, würde, gegen, neben, zwischen, wegen, ohne, heute, lange, gerne, gerade, zusammen, inzwischen]
