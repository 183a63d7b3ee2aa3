about: English to French. The lists were written by a model.
lexicon: fr

pronouns:
  - source: [it]
    forms:
      subject: {masculine: il, feminine: elle}
      object: {masculine: le, feminine: la}
    unmarked: [il, le]
    antecedents:
      masculine: [le, l, un, ce, cet, du, au, mon, ton, son, notre, votre, leur]
      feminine: [la, l, une, cette, ma, ta, sa, mon, ton, son, notre, votre, leur]
    subject: subject
    subject_if:
      - "@'(s|ll|d)\\b"
      - "@ (is|was|has|had|does|did|will|would|could|can|should|must|might|may)(n't)?\\b"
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
    unless_draft:
      - "@[Ii]l (ne |n['’])?(faut|fallait|faudra|s['’]agi|y (a|avait|aura)\\b|pleu|neige)"
      - "\\b(sur|dans|avec|chez|sous|par|vers|entre|contre) @l[ea] "
      - "@[Ll]e (\\d|lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche|matin|soir|plus|moins)"
  - source: [they]
    plural: true
    forms:
      subject: {masculine: ils, feminine: elles}
    unmarked: [ils]
    subject: subject
  - source: [them]
    forms:
      stressed: {masculine: eux, feminine: elles}
    unmarked: [eux]

also_translates:
  il: [he, there]
  elle: [she, her]
  le: [the, him]
  la: [the, her]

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
  prepositions: [de, du, à, au, avec, pour, par, chez, sur, sans, contre]
  nouns:
    [[acteur, actrice], [administrateur, administratrice], [agriculteur, agricultrice], [ambassadeur, ambassadrice],
     [ami, amie], [animateur, animatrice], [architecte, architecte], [artiste, artiste], [assistant, assistante],
     [auteur, autrice], [avocat, avocate], [banquier, banquière], [bibliothécaire, bibliothécaire],
     [biologiste, biologiste], [boucher, bouchère], [boulanger, boulangère], [caissier, caissière],
     [candidat, candidate], [champion, championne], [chancelier, chancelière], [chanteur, chanteuse],
     [chercheur, chercheuse], [chimiste, chimiste], [chirurgien, chirurgienne], [client, cliente],
     [coiffeur, coiffeuse], [collaborateur, collaboratrice], [commerçant, commerçante], [compositeur, compositrice],
     [comptable, comptable], [comédien, comédienne], [conducteur, conductrice], [conseiller, conseillère],
     [conservateur, conservatrice], [consultant, consultante], [coordinateur, coordinatrice], [créateur, créatrice],
     [cuisinier, cuisinière], [danseur, danseuse], [dentiste, dentiste], [dessinateur, dessinatrice],
     [directeur, directrice], [dirigeant, dirigeante], [député, députée], [développeur, développeuse],
     [employé, employée], [enseignant, enseignante], [entraîneur, entraîneuse], [expert, experte],
     [fermier, fermière], [fondateur, fondatrice], [gardien, gardienne], [gérant, gérante], [historien, historienne],
     [illustrateur, illustratrice], [infirmier, infirmière], [informaticien, informaticienne],
     [ingénieur, ingénieure], [inspecteur, inspectrice], [instituteur, institutrice], [inventeur, inventrice],
     [jardinier, jardinière], [joueur, joueuse], [journaliste, journaliste], [juge, juge], [lecteur, lectrice],
     [magistrat, magistrate], [marchand, marchande], [mathématicien, mathématicienne], [militant, militante],
     [ministre, ministre], [musicien, musicienne], [mécanicien, mécanicienne], [nageur, nageuse],
     [narrateur, narratrice], [ouvrier, ouvrière], [patient, patiente], [patron, patronne], [peintre, peintre],
     [pharmacien, pharmacienne], [philosophe, philosophe], [photographe, photographe], [physicien, physicienne],
     [pianiste, pianiste], [policier, policière], [politicien, politicienne], [producteur, productrice],
     [professeur, professeure], [programmeur, programmeuse], [présentateur, présentatrice], [président, présidente],
     [psychologue, psychologue], [représentant, représentante], [romancier, romancière], [réalisateur, réalisatrice],
     [rédacteur, rédactrice], [savant, savante], [scientifique, scientifique], [sculpteur, sculptrice],
     [secrétaire, secrétaire], [serveur, serveuse], [soldat, soldate], [sénateur, sénatrice],
     [technicien, technicienne], [théologien, théologienne], [traducteur, traductrice], [travailleur, travailleuse],
     [vendeur, vendeuse], [voisin, voisine], [économiste, économiste], [écrivain, écrivaine], [éditeur, éditrice],
     [éducateur, éducatrice], [électricien, électricienne], [élève, élève], [étudiant, étudiante]]
  cases:
    - determiners: [[le, la], [l, l], [un, une], [ce, cette], [cet, cette], [du, de la], [au, à la], [aucun, aucune]]
      adjectives: [["", e], [e, e], [eux, euse], [if, ive], [er, ère], [el, elle], [eil, eille],
        [ien, ienne], [on, onne], [et, ète], [et, ette], [eau, elle], [vieux, vieille], [blanc, blanche], [sec, sèche],
        [neuf, neuve], [long, longue], [gros, grosse], [bas, basse], [doux, douce], [faux, fausse], [frais, fraîche],
        [gentil, gentille], [fou, folle], [épais, épaisse], [public, publique]]
    - adjectives: []
  other_determiners: [mon, ma, ton, ta, son, sa, notre, votre, leur, chaque]
  indefinite: [un, une]
  describing:
    - "(\\b(is|was|be|been|being|becomes?|became|becoming|remains|remained|as)|'s) (\\w+ ){0,2}an? "
    - "\\w, an? [^.]*, "
    - "^an? [^,]*, "

agreement:
  links: [est, était, sera, serait, soit, fut, été, être, semble, semblait, paraît, reste, devient,
    sont, étaient, seront, seraient, soient, furent, semblent, semblaient, paraissent, restent, deviennent]
  fillers: [y, s, se, ne, n, pas, plus, moins, jamais, très, trop, si, assez, aussi, bien, déjà, encore, toujours, vraiment,
    tellement, plutôt, complètement, presque, maintenant, a, avait, ont, avaient, va, vont,
    doit, doivent, peut, peuvent]
  after_link: [[tous, toutes], [fait, faite], [faits, faites], [dit, dite]]
  conjunctions: [et, ou, mais]
  endings: [[beau, belle], [nouveau, nouvelle],
    ["", e], [eux, euse], [if, ive], [er, ère], [el, elle], [eil, eille], [ien, ienne], [on, onne],
    [et, ète], [et, ette], [eau, elle], [vieux, vieille], [blanc, blanche], [sec, sèche], [neuf, neuve], [long, longue],
    [gros, grosse], [bas, basse], [doux, douce], [faux, fausse], [frais, fraîche], [gentil, gentille], [fou, folle],
    [épais, épaisse], [public, publique]]
  plural_endings: [[s, es], [s, ses], [eux, euses], [ifs, ives], [ers, ères], [els, elles], [eils, eilles],
    [iens, iennes], [ons, onnes], [ets, ètes], [ets, ettes], [eaux, elles], [aux, ales], [vieux, vieilles],
    [blancs, blanches], [secs, sèches], [neufs, neuves], [longs, longues], [gros, grosses], [bas, basses],
    [doux, douces], [faux, fausses], [frais, fraîches], [gentils, gentilles], [fous, folles], [épais, épaisses]]

invariable: [à, de, d, des, du, en, au, aux, dans, sur, sous, par, pour, avec, sans, chez, vers, entre, contre, comme,
  le, la, les, l, un, une, ce, ces, cette, mon, ton, son, ma, ta, sa, mes, tes, ses, leur, que, qu, qui, se, s, y, tout,
  tous, toutes, ici, là, loin, près, mal, temps, tard, tôt, devant, derrière, après, avant, juste, dit, fait, peu]

spelling: {"s'elle": si elle, "s'elles": si elles, si il: "s'il", si ils: "s'ils", de le: du, à le: au}
