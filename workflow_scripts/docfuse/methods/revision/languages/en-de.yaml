about: English to German. The lists were written by a model.
lexicon: de

pronouns:
  - source: [it]
    forms:
      nominative: {masculine: er, feminine: sie, neuter: es}
      accusative: {masculine: ihn, feminine: sie, neuter: es}
      dative: {masculine: ihm, feminine: ihr, neuter: ihm}
    stand_ins: {das: es, dies: es}
    unmarked: [es]
    subject: nominative
    subject_if:
      - "@'(s|ll|d)\\b"
      - "@ (is|was|has|had|does|did|will|would|could|can|should|must|might|may)(n't)?\\b"
      - "\\b(is|was|does|did|will|would|could|can|should)(n't)? @"
    unless: []
  - source: [its]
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
  capitalised: true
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
    - [Vorsitzender, Vorsitzende]
    - [Abgeordneter, Abgeordnete]
    - [Angestellter, Angestellte]
    - [Gelehrter, Gelehrte]
    - [Vorgesetzter, Vorgesetzte]
    - [Geistlicher, Geistliche]
  not_people: [Rat, Rechner, Drucker, Träger, Halter, Schreiber, Zeiger, Zähler, Sender, Empfänger, Behälter, Ordner,
    Server, Editor, Filter, Browser, Motor, Faktor, Generator, Operator, Herr, Gott, Feind, Teil, Wagen, Bohrer, Heft]
  cases:
    - determiners: [[der, die], [dieser, diese], [jener, jene], [derselbe, dieselbe]]
      adjectives: [[e, e]]
    - determiners: [[ein, eine], [kein, keine]]
      adjectives: [[er, e]]
    - determiners: [[den, die], [diesen, diese], [jenen, jene], [einen, eine], [keinen, keine]]
      adjectives: [[en, e]]
      noun_endings: ["", en, n]
    - determiners: [[dem, der], [diesem, dieser], [jenem, jener], [einem, einer], [keinem, keiner], [zum, zur],
        [vom, von der], [beim, bei der]]
      adjectives: [[en, en]]
      noun_endings: ["", en, n]
    - determiners: [[des, der], [dieses, dieser], [jenes, jener], [eines, einer]]
      adjectives: [[en, en]]
      noun_endings: [s, es, en, n]
    - adjectives: [[er, e]]
  other_determiners: [mein, meine, meinem, meinen, meiner, meines, dein, deine, deinem, deinen, deiner, deines,
    sein, seine, seinem, seinen, seiner, seines, ihr, ihre, ihrem, ihren, ihrer, ihres, unser, unsere, unserem, unseren,
    unserer, unseres, dessen, deren, jeder, jede, jedem, jeden, jedes, alle, aller, allen, viele, vieler, vielen, einige,
    einiger, einigen, mehrere, mehrerer, mehreren, beide, beider, beiden, andere, anderer, anderen, zwei, drei, vier]
  relatives: [[der, die], [den, die], [dem, der], [dessen, deren]]
  pronouns:
    feminine: {er: sie, ihn: sie, ihm: ihr, seine: ihre, seinem: ihrem, seinen: ihren, seiner: ihrer, seines: ihres}

invariable: [aber, oder, er, sie, später, früher, wieder, weiter, immer, unter, über, hinter, außer, hier, eher, vorher,
  bisher, seither, daher, leider, weder, entweder, sicher, wer, wie, sowie, wurde, wurden, werden, waren, hatte, hatten,
  haben, wäre, würde, gegen, neben, zwischen, wegen, ohne, heute, lange, gerne, gerade, zusammen, inzwischen]
