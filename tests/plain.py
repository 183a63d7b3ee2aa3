"""The paper's equations and beam search, written plainly: no cache, no batch, one hypothesis at a time."""

from functools import cache
from itertools import product

import torch

from docfuse.models.native.folder import load_model

EOS, SEPARATOR = 2, 4


def next_log_probs(model, decoder_input, source=None):
    memory = None
    if source is not None:
        real = torch.ones(1, len(source), dtype=torch.bool)
        memory = model.network.remember(model.network.encode(torch.tensor([source]), real), real)
    hidden = model.network.decode(torch.tensor([decoder_input]), memory)[0, -1]
    return model.network.logits(hidden).double().log_softmax(0)


def equation_1(scales, allowed):
    def rule(tm, lm, ilm):
        numerator = tm.exp() ** scales[0] * lm.exp() ** scales[1] * ilm.exp() ** -scales[2] * allowed
        return (numerator / numerator.sum()).log()

    return rule


def equation_2(points, allowed):
    return lambda *models: torch.stack([equation_1(point, allowed)(*models) for point in points]).amax(0)


def scorer(folders, rule, source, context=(), sentences=1):
    """From the output so far, with EOS after each finished sentence, to the scores of the next subword."""
    tm, lm, ilm = map(load_model, folders)
    window = [*[token for sentence in source for token in (*sentence, SEPARATOR)][:-1], EOS]
    before = [token for sentence in context for token in (*sentence, EOS)]

    @cache
    def scores(output):
        forced = before if len(source) > sentences else []
        p_tm = next_log_probs(tm, [EOS, *(SEPARATOR if t == EOS else t for t in (*forced, *output))], window)
        if output.count(EOS) < sentences - 1:
            p_tm[EOS] = p_tm[SEPARATOR]
        return rule(p_tm, next_log_probs(lm, [EOS, *before, *output]), next_log_probs(ilm, [EOS, *current(output)]))

    return scores


def current(output):
    return output[len(output) - output[::-1].index(EOS) :] if EOS in output else output


def beam_search(scores, beam, limit, sentences=1, stopping="leader"):
    live, finished = [(0.0, ())], []
    while live:
        extensions = []
        for total, output in live:
            length = len(current(output))
            for token, score in enumerate(scores(output).tolist()):
                if score > -torch.inf and (length > 0 if token == EOS else length < limit):
                    extensions.append((total + score, (*output, token)))
        extensions.sort(reverse=True)
        finished += [(total / len(o), o) for total, o in extensions[:beam] if o.count(EOS) == sentences]
        live = [(total, o) for total, o in extensions if o.count(EOS) < sentences][:beam]
        leads = live and stopping == "leader" and finished and live[0][0] / len(live[0][1]) > max(finished)[0]
        if len(finished) >= beam and not leads:
            break
    return max(finished)


def total(scores, output):
    return sum(scores(output[:place])[token].item() for place, token in enumerate(output))


def brute_force(scores, tokens, limit, sentences=1):
    choices = [(*words, EOS) for length in range(1, limit + 1) for words in product(tokens, repeat=length)]
    outputs = (sum(parts, ()) for parts in product(choices, repeat=sentences))
    return max((total(scores, output) / len(output), output) for output in outputs)
