"""Learn the joint vocabulary on the parallel data."""

from docfuse.corpus.documents import load_documents
from docfuse.experiment.jobs import VocabularyJob
from docfuse.subwords.learning import learn_vocabulary, save_vocabulary


def run(job: VocabularyJob) -> None:
    sentences = (side for document in load_documents(job.corpus) for segment in document for side in segment)
    save_vocabulary(learn_vocabulary(sentences, job.settings), job.output)
