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
