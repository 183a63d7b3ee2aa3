# How languages are written. A language without an entry has Moses' abbreviations alone.
#
# letters:        those beyond a to z. A model that lacks one has it filled in from a word list.
# leading:        abbreviations that never end a sentence.
# abbreviations:  those that may end one, beside Moses' list. They do so only before one of the `openers`.
# openers:        words that are written with a capital only at the start of a sentence.
# length:         of a text, against the same text in English.
# ordinals:       true if a full stop makes a number an ordinal.

en:
  leading: >-
    Mr Mrs Ms Mx Dr Prof Mt Mts Ft Pt Ste Rev Fr Gen Col Lt Capt Sgt Gov Sen Rep Pres Hon Messrs
    e.g i.e cf vs v viz incl excl esp approx ca resp aka
  abbreviations: >-
    etc al Inc Ltd Co Bros Jr Dept Univ Assn Ave Blvd Rd Hwy Apt Fig Figs Eq Sec Ch Vol Ref Tab Sept Tue Tues Thu Thurs
    Fri Calif Fla Ariz Colo Conn Mich Minn Okla Tenn Wis Esq Ph.D fig figs eq sec ch vol ed eds pp min max misc dept
    est ft lb lbs oz avg orig
  openers: >-
    A After All Also Although An And Are As At Because Before Both But By Can Click Did Do Does Each Even For From He
    Her Here His How However I If In Is It Its Let Many Meanwhile Most My Not Now On One Our Please See She Since So
    Some That The Their Then There These They This Those To Use Was We What When Where Which While Who Why With Yet You
    Your
de:
  letters: äöüß
  length: 1.15
  ordinals: true
  leading: >-
    Dr Prof Hr Fr Frl Dipl Ing St Mt z.B d.h u.a bzw inkl exkl zzgl abzgl einschl ca vgl sog ggf evtl bzgl gem lt bspw
    insb allg ehem geb gest bes engl dt franz lat griech röm kath evang amerik zzt mind max min mtl jährl tägl
  abbreviations: Abb Abs Abt Anm Aufl Bd Bsp Hrsg Jh Kap Tab Tel Str Tsd Min Sek Stk Ziff Jan Feb Aug Sept Okt Nov Dez
  openers: >-
    Aber Als Am Auch Auf Aus Bei Bitte Da Dabei Damit Danach Dann Das Dem Den Denn Der Deshalb Die Dies Diese Dieser
    Dieses Doch Dort Du Ein Eine Er Es Für Heute Hier Ich Im In Jetzt Man Mit Nach Nun Sie So Und Von Vor Warum Was Wenn
    Wer Wie Wir Wo Zu
fr:
  letters: àâçéèêëîïôœùûüÿ
  length: 1.15
  leading: M MM Mme Mmes Mlle Dr Pr Me Mgr St Ste Mt cf p.ex c.-à-d env
  openers: Alors Au Ce Ces Cette Dans Elle Elles En Et Il Ils Je La Le Les Mais Nous On Pour Puis Si Tu Un Une Vous
it:
  letters: àèéìòù
  length: 1.1
  leading: Sig Sigg Dott Prof Avv Ing On cfr es
  openers: Gli I Il In Io La Le Lo Lei Lui Ma Noi Non Per Poi Questa Questo Se Un Una
es:
  letters: áéíñóúü
  length: 1.1
  leading: Sr Sra Srta Dr Dra Prof p.ej aprox
  openers: El Ella En Es Esta Este La Las Los No Pero Por Si Un Una Yo
ro:
  letters: ăâîșț
  length: 1.1
