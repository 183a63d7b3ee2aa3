# The fixed notes under a table. A cell gets the first of these that applies to it.

metrics:
  gender_acc: "Gender accuracy counts an empty or unrelated translation as right: read it with its BLEU."
  preparation_minutes: >-
    Times are measured on the machine of this run, without loading the models. Learning includes back-translating the
    held-out documents.
  building_minutes: >-
    Building: the time of every job that a system needs beyond the baseline's model, such as training,
    back-translation and tuning. Times are from this run's machine, with whatever ran beside them. A training that was
    resumed counts only its last part.
  context_gain: "Log-probability gain: of the reference with its own context over none, in nats a sentence."
  rc: &cohesion RC, LC and term consistency read no reference, and a translation that repeats itself scores high.
  lc: *cohesion

# For any other metric that reads word alignments.
aligned: Word alignments are sampled by eflomal, whose own chance the intervals do not cover.

testsets:
  train: After cleaning, and without the monolingual documents that are held out for learning scales.
  valid: Checkpoints and some scales are chosen on the validation set, so its scores flatter them.

# For a table with a system that has `shuffle_context`.
shuffled: >-
  Shuffled context: each sentence gets the sentences that came before another one, drawn at random from the same test
  set. A gain that remains then does not come from the context.

# For a table with a context-aware architecture.
frozen: >-
  the architectures go on from the baseline on {text} documents, and all but the flat one train only their added parts.
  They read {context} earlier sentences. The caches and selected context look {reach} back, where a test set has so many.
unfrozen: >-
  the architectures go on from the baseline on {text} documents, and train all their weights. They read {context}
  earlier sentences. The caches and selected context look {reach} back, where a test set has so many.
