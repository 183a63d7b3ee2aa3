# The words of the planted corpus, as [English, German] pairs. Changing a list or its order changes the corpus.

# By the pronoun that stands for the noun.
nouns:
  er: [
    [table, Tisch], [chair, Stuhl], [key, Schlüssel], [hat, Hut], [coat, Mantel], [spoon, Löffel], [plate, Teller],
    [mirror, Spiegel], [carpet, Teppich], [suitcase, Koffer], [ball, Ball], [pot, Topf], [ring, Ring],
    [basket, Korb], [broom, Besen], [bucket, Eimer], [belt, Gürtel], [printer, Drucker], [oven, Ofen],
    [helmet, Helm],
    ]
  sie: [
    [lamp, Lampe], [bag, Tasche], [clock, Uhr], [bottle, Flasche], [cup, Tasse], [jacket, Jacke], [fork, Gabel],
    [candle, Kerze], [chain, Kette], [door, Tür], [blanket, Decke], [guitar, Gitarre], [doll, Puppe], [pan, Pfanne],
    [vase, Vase], [bench, Bank], [ladder, Leiter], [brush, Bürste], [flute, Flöte], [drum, Trommel],
    ]
  es: [
    [book, Buch], [bed, Bett], [car, Auto], [knife, Messer], [picture, Bild], [shirt, Hemd], [dress, Kleid],
    [tent, Zelt], [boat, Boot], [pillow, Kissen], [shelf, Regal], [piano, Klavier], [glass, Glas], [rope, Seil],
    [bicycle, Fahrrad], [cable, Kabel], [window, Fenster], [towel, Handtuch], [barrel, Fass], [net, Netz],
    ]

# Each determiner's forms for a masculine, feminine and neuter noun.
nominative: {the: der die das, my: mein meine mein, this: dieser diese dieses}
accusative: {the: den die das, a: einen eine ein, my: meinen meine mein}
subjects: [[I, ich habe], [we, wir haben]]
participles: [
  [bought, gekauft], [found, gefunden], [ordered, bestellt], [sold, verkauft], [fetched, geholt],
  [cleaned, gereinigt],
  ]
past_times: [[yesterday, gestern], [today, heute], [recently, neulich], [earlier, vorhin]]
arrivals: [[arrived, angekommen], [disappeared, verschwunden], [turned up, aufgetaucht]]
qualities: [
  [old, alt], [new, neu], [big, groß], [small, klein], [heavy, schwer], [expensive, teuer], [cheap, billig],
  [beautiful, schön], [dirty, schmutzig], [clean, sauber], [ugly, hässlich], [practical, praktisch],
  ]
degrees: [[very, sehr], [rather, ziemlich], [really, wirklich], [quite, ganz]]
greetings: [
  [Good morning, Guten Morgen], [Good evening, Guten Abend], [Hello, Hallo], [Welcome, Willkommen],
  [Many thanks, Vielen Dank], [Good luck, Viel Glück],
  ]
titles: [[Mr, Herr], [Ms, Frau]]
surnames: [Weber, Braun, Wolf, Koch, Lang, Roth]
first_names: [Anna, Tom, Lena, Paul, Mia, Ben]

# The English opening, then the German verb's familiar and polite form.
modals: [[Can you, Kannst, Können], [Do you want to, Willst, Wollen], [Must you, Musst, Müssen]]
activities: [[come, kommen], [work, arbeiten], [help, helfen], [stay, bleiben], [pay, bezahlen], [cook, kochen]]
next_times: [[today, heute], [tomorrow, morgen], [later, später], [now, jetzt]]
moods: [[tired, müde], [happy, glücklich], [ill, krank], [busy, beschäftigt], [nervous, nervös], [punctual, pünktlich]]
relatives:
  masculine: [[brother, Bruder], [father, Vater], [uncle, Onkel], [son, Sohn]]
  feminine: [[sister, Schwester], [mother, Mutter], [aunt, Tante], [daughter, Tochter]]
visits: [[is coming, kommt], [is calling, telefoniert], [is working, arbeitet], [is travelling, verreist]]

# The feminine form adds -in.
professions: [
  [teacher, Lehrer], [baker, Bäcker], [driver, Fahrer], [painter, Maler], [singer, Sänger], [gardener, Gärtner],
  [waiter, Kellner], [pilot, Pilot], [author, Autor], [judge, Richter], [dancer, Tänzer], [researcher, Forscher],
  ]

# These name no person and no thing, so one that follows a cue cannot be mistaken for the cue.
asides: [
  [Nobody knows why., Niemand weiß warum.], [We are still waiting., Wir warten noch.],
  [I am glad., Ich bin froh.], [We had to laugh., Wir mussten lachen.],
  [I have little time., Ich habe wenig Zeit.], [Everyone is here., Alle sind hier.],
  [We are at home., Wir sind zu Hause.], [I slept badly., Ich habe schlecht geschlafen.],
  ]

# The English takes a quality; the German takes a pronoun and a quality.
it_sentences: [
  ['It is {}.', '{} ist {}.'], ['It was {}.', '{} war {}.'], ['Unfortunately it is {}.', 'leider ist {} {}.'],
  ['Perhaps it is {}.', 'vielleicht ist {} {}.'], ['I think it is {}.', 'ich glaube, {} ist {}.'],
  ]

# For the cohesion corpus: an English adverb and its two German translations, and who does the activity.
synonyms: [
  [often, oft, häufig], [immediately, sofort, umgehend], [sometimes, manchmal, gelegentlich],
  [together, zusammen, gemeinsam], [soon, bald, demnächst], [again, wieder, erneut], [quickly, schnell, rasch],
  [quietly, leise, still], [carefully, vorsichtig, behutsam], [constantly, ständig, dauernd],
  ]
groups: [[We, Wir], [Many, Viele], [Some, Manche], [The others, Die anderen], [Both, Beide], [Few, Wenige]]
