about: English to German. The lists were written by a model.
lexicon: de
addressee: [you, your, yours, yourself, yourselves, ya, u, ur]
source_subject: "(?<!thank )(?<! to )(?<!with )(?<! for )(?<!help )(?<!lets )(?<!allows )\\byou (?!to\\b)"
plural_if:
  - "\\byou (guys|two|three|both|folks|people|lot|kids|boys|girls)\\b|\\by['’]?all\\b|\\byourselves\\b"
  - "\\b(all|both|each|any|some|none|many|most|one|two|three) of you\\b"
  - "\\b(are|do|did|have|were|can|will|would|thank|see|love|to|for) you all\\b(?! (the|day|night|right|about|of|over)\\b)"
  - "\\byou(['’]re| are)? all (know|have|are|need|so|very|welcome|invited)\\b"
  - "\\bladies and gentlemen\\b|(^|, |hey |hi |hello )(guys|folks|everyone|everybody|kids|children) *[,.!?]"

# Each row has the formal, the informal, and the informal plural.
subject: [Sie, du, ihr]
pronouns:
  - [Sie, dich, euch]
  - [Ihnen, dir, euch]
  - [Ihr, dein, euer]
  - [Ihre, deine, eure]
  - [Ihrem, deinem, eurem]
  - [Ihren, deinen, euren]
  - [Ihrer, deiner, eurer]
  - [Ihres, deines, eures]
  - [Ihrs, deins, eures]
  - [Ihrerseits, deinerseits, eurerseits]
  - [Ihretwegen, deinetwegen, euretwegen]
reflexives: [[sich, dich, euch], [sich, dir, euch]]
source_reflexives: [yourself, yourselves]
not_reflexive_after: [mich, uns]
dative_before: "^((nur|mal|einmal|bitte|auch|einfach|jemals|schon|manchmal|nicht|doch) )*\
  (das|den|die|es|etwas|was|nichts|dies\\w*|k?ein(e|en)?|ihr(e|en)?|sorgen|gedanken|zeit|mühe)\\b|\
  \\b(vor|vor(zu)?stellen|vorgestellt|sicher|bewusst|merken|leisten|wünschen|überlegen|an(zu)?(sehen|schauen|hören))\\b(?! \\w+ )"
phrases: [[lassen Sie uns, lass uns, lasst uns]]
also_translates:
  sie: [she, they, it, them, these, those]
  ihnen: [them, they]
  ihr: [she, her, hers, their, theirs, its, it]
  ihre: &theirs [her, hers, their, theirs, its]
  ihrem: *theirs
  ihren: *theirs
  ihrer: *theirs
  ihres: *theirs
  ihrerseits: [she, her, they, their, it, its]

verbs:
  - [sind, bist, seid]
  - [seien, seist, seiet]
  - [waren, warst, wart]
  - [wären, wärst, wärt]
  - [haben, hast, habt]
  - [werden, wirst, werdet]
  - [können, kannst, könnt]
  - [müssen, musst, müsst]
  - [dürfen, darfst, dürft]
  - [wollen, willst, wollt]
  - [mögen, magst, mögt]
  - [wissen, weißt, wisst]
  - [tun, tust, tut]
  - [geben, gibst, gebt]
  - [nehmen, nimmst, nehmt]
  - [sehen, siehst, seht]
  - [lesen, liest, lest]
  - [essen, isst, esst]
  - [echen, ichst, echt]
  - [helfen, hilfst, helft]
  - [treffen, triffst, trefft]
  - [werfen, wirfst, werft]
  - [erben, irbst, erbt]
  - [bergen, birgst, bergt]
  - [treten, trittst, tretet]
  - [gelten, giltst, geltet]
  - [ehlen, iehlst, ehlt]
  - [fahren, fährst, fahrt]
  - [fallen, fällst, fallt]
  - [fangen, fängst, fangt]
  - [halten, hältst, haltet]
  - [laden, lädst, ladet]
  - [lassen, lässt, lasst]
  - [laufen, läufst, lauft]
  - [raten, rätst, ratet]
  - [schlafen, schläfst, schlaft]
  - [schlagen, schlägst, schlagt]
  - [tragen, trägst, tragt]
  - [graben, gräbst, grabt]
  - [wachsen, wächst, wachst]
  - [waschen, wäschst, wascht]
  - [stoßen, stößt, stoßt]
  - [ten, test, tet]
  - [den, dest, det]
  - [sen, st, st]
  - [ßen, ßt, ßt]
  - [zen, zt, zt]
  - [xen, xt, xt]
  - [eln, elst, elt]
  - [ern, erst, ert]
  - [en, st, t]
  - [en, est, et]
imperatives:
  - [seien, sei, seid]
  - [tun, tu, tut]
  - [haben, hab, habt]
  - [geben, gib, gebt]
  - [nehmen, nimm, nehmt]
  - [sehen, sieh, seht]
  - [lesen, lies, lest]
  - [essen, iss, esst]
  - [echen, ich, echt]
  - [helfen, hilf, helft]
  - [treffen, triff, trefft]
  - [werfen, wirf, werft]
  - [erben, irb, erbt]
  - [bergen, birg, bergt]
  - [treten, tritt, tretet]
  - [ehlen, iehl, ehlt]
  - [lassen, lass, lasst]
  - [kommen, komm, kommt]
  - [gehen, geh, geht]
  - [machen, mach, macht]
  - [sagen, sag, sagt]
  - [schauen, schau, schaut]
  - [hören, hör, hört]
  - [ten, te, tet]
  - [den, de, det]
  - [nen, ne, net]
  - [eln, le, elt]
  - [ern, ere, ert]
  - [en, e, t]
  - [en, "", t]
infinitive: "(en|eln|ern|^sein|tun)$"
not_verbs: [den, dessen, einen, eben, oben, gegen, wegen, neben, denen, deren, ist, erst, fast, fest, meist, sonst, selbst,
  jetzt, nicht, mit, seit, oft, gut, weit, dort, recht, zusammen, morgen, gern, bitte, ich, sich, mich, dich]
auxiliaries: [sein, haben, werden, können, müssen, dürfen, wollen, mögen, sollen]
no_imperative: [können, könnten, müssen, müssten, dürfen, dürften, wollen, wollten, mögen, möchten, sollen, sollten,
  konnten, mussten, konnte, musste, werden, würden, wurden, wären, waren, hätten, hatten, wissen, danke, ein, eine, meine, mein, seine, ihre, weil, mal,
  wahr, gleich, lang, lange, schön, schöne, liebe, lieb, sicher, stimmt, habe, hoffe, würde, wäre, wurde, hatte,
  hätte, könnte, sollte, möchte, wollte, nein, dank, lauf, bereit, kurz, ganz, voll, heute, viel, viele, alle, ende]
imperative_has_subject: true

conjunctions: [und, oder, aber, sondern]
openers: [und, oder, aber, sondern, denn, doch, bitte, dann, also, so, nun, jetzt, ja, oh, danach, anschließend]
comparing: [wie, als]
other_subjects: [ich, wir, er, man]
subordinators: [dass, daß, wenn, ob, weil, da, als, wie, was, wo, wann, warum, wer, wen, wem, falls, sobald, solange,
  bevor, nachdem, während, bis, damit, obwohl, indem, sodass, sofern, soweit, seitdem, die, der, das, den, dem, denen,
  welche, wofür, womit, wovon, worüber, worauf, woran, wohin, woher, wobei, wodurch]
infinitive_clause: "(\\bzu \\w+n|\\w\\wzu\\w{3,}n)$"

# For the nouns that a document repeats.
source_lexicon: en
determiners: [the, a, an, this, these, those, each, every, another, my, your, his, its, our, their]
blank: thing
noun: "^[A-ZÄÖÜ]"
