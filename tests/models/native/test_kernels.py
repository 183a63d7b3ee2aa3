"""Each C kernel, and its twin in torch, against the plain arithmetic."""

import gc

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.models.native.kernels.attention import Bias, Sight, attend, remember
from docfuse.models.native.kernels.compiler import kernels_for
from docfuse.models.native.kernels.linear import LEVELS, Kind, Linear, _PackedProduct, layer_norm, quantise_weights
from docfuse.models.native.kernels.memory import allocate
from docfuse.models.native.kernels.selection import Mixture, best_extensions
from docfuse.models.native.parts import RootMeanSquareNorm
from support import backend, threads

pytestmark = pytest.mark.usefixtures("vectors")
seeds = st.integers(0, 1000).map(torch.manual_seed)
both = st.sampled_from(["kernels", "portable"])


def test_the_kernels_compile():
    assert kernels_for(torch.device("cpu")) is not None


@pytest.mark.parametrize("rows", [3, 50_000])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_allocated_arrays_are_apart_and_outlive_their_names(rows, dtype):
    kept = [allocate(rows, 192, like=torch.empty(0, dtype=dtype)).fill_(value)[1:] for value in (1, 2)]
    gc.collect()
    assert all(torch.equal(each, torch.full((rows - 1, 192), n, dtype=dtype)) for n, each in enumerate(kept, 1))
    assert kept[0].dtype == dtype


def int8_twin(x, weight, bias):
    levels, steps = quantise_weights(weight)
    least, step = x.amin(1, keepdim=True), (x.amax(1, keepdim=True) - x.amin(1, keepdim=True)) / LEVELS
    rounded = least + step * ((x - least) * (1 / step).nan_to_num(posinf=0) + 0.5).floor()
    return rounded.double() @ (levels[:, : x.size(1)] * steps[:, None]).double().T + bias


@given(st.integers(1, 40), st.integers(1, 150), st.integers(1, 100), st.booleans(), st.booleans(), seeds)
def test_linear_layers(rows, inputs, outputs, relu, adds, _):
    x, weight, bias = torch.randn(rows, inputs), torch.randn(outputs, inputs), torch.randn(outputs)
    residual = torch.randn(rows, outputs) if adds else None
    exact = x.double() @ weight.double().T + bias
    for precision, name, expected, tolerance in (
        ("fp32", "kernels", exact, 1e-4),
        ("fp32", "portable", exact, 1e-4),
        ("int8", "kernels", int8_twin(x, weight, bias), 1e-4),
        ("int8", "kernels", exact, 0.12 * inputs**0.5),
        ("bf16", "kernels", exact, 0.04 * inputs**0.5),
    ):
        with backend(name):
            found = Linear(weight, bias, precision)(x, relu, residual)
        expected = (expected.relu() if relu else expected) + (0 if residual is None else residual)
        torch.testing.assert_close(found.double(), expected, atol=tolerance, rtol=0)


def paired(weight, bias):
    """The product that only large layers on some processors get."""
    return _PackedProduct(kernels_for(torch.device("cpu")), weight, bias, Kind.PAIRED)


@given(
    st.integers(1, 23), st.integers(1, 600), st.integers(1, 70), st.sampled_from(["plain", "positive", "peaked"]), seeds
)
def test_paired_products_round_like_plain_ones_at_any_scale(rows, inputs, outputs, shape, _):
    x, weight = torch.randn(rows, inputs), torch.randn(outputs, inputs)
    x, weight = {"plain": (x, weight), "positive": (x + 9, weight), "peaked": (x**7, weight**5)}[shape]
    x, weight = (values * 10.0 ** torch.randint(-8, 9, (len(values), 1)) for values in (x, weight))
    sizes = x.double().norm(dim=1)[:, None] * weight.double().norm(dim=1) + 1e-15
    error = paired(weight, torch.zeros(outputs))(x) - x.double() @ weight.double().T
    assert (error.abs() / sizes).max() < 2e-6


@given(st.integers(1, 23), st.integers(1, 70), st.integers(1, 70), seeds)
def test_paired_products_with_a_bias_a_residual_and_zeros(rows, inputs, outputs, _):
    x, weight, bias, residual = map(torch.randn, [(rows, inputs), (outputs, inputs), (outputs,), (rows, outputs)])
    x[0], weight[-1] = 0, 0
    torch.testing.assert_close(
        paired(weight, bias)(x, True, residual), (x @ weight.T + bias).relu() + residual, atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_int8_sums_do_not_overflow(sign):
    weight, x = sign * (1 + 0.02 * torch.rand(50, 256, generator=torch.manual_seed(0))), torch.ones(3, 256)
    x[:, -1] = 0
    torch.testing.assert_close(Linear(weight, None, "int8")(x).double(), int8_twin(x, weight, 0), atol=1e-3, rtol=0)


@pytest.mark.parametrize("precision", ["fp32", "int8", "paired"])
def test_a_rows_result_is_the_same_in_any_batch_and_on_any_threads(precision):
    torch.manual_seed(0)
    weight, bias, x = torch.randn(700, 300), torch.randn(700), torch.randn(101, 300)
    linear = paired(weight, bias) if precision == "paired" else Linear(weight, bias, precision)
    with threads(3):
        together = linear(x)
    assert torch.equal(together, torch.cat([linear(part) for part in x.split(7)]))
    x[3, 7] = torch.nan
    assert linear(x, relu=True).isnan().all(dim=1).nonzero().tolist() == [[3]]


@given(st.integers(1, 9), st.integers(2, 70), seeds)
def test_layer_normalisation(rows, width, _):
    module, x = torch.nn.LayerNorm(width).requires_grad_(False), 3 + torch.randn(rows, width)
    module.weight.normal_(), module.bias.normal_()
    torch.testing.assert_close(layer_norm(module)(x), module(x), atol=1e-4, rtol=0)


@given(st.integers(1, 9), st.integers(2, 70), seeds)
def test_root_mean_square_normalisation(rows, width, _):
    module, x = RootMeanSquareNorm(width, 0.01).requires_grad_(False), 3 + torch.randn(rows, width)
    expected = torch.nn.functional.rms_norm(x, [width], module.weight.normal_(), eps=0.01)
    for found in (module(x), layer_norm(module)(x)):
        torch.testing.assert_close(found, expected)


@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=40), st.sampled_from([6, 8, 24, 64]), both, st.booleans(), seeds
)
def test_attention(lengths, size, name, is_biased, _):
    heads, rows = 3, len(lengths)
    projected, store = torch.randn(50, 3 * heads * size), torch.full((60, 2 * heads * size), torch.nan)
    places, slots = torch.randperm(60)[:50], torch.stack([torch.randperm(50)[: max(lengths)] for _ in lengths])
    sight, bias = (
        Sight(places[slots].int(), torch.tensor(lengths)),
        Bias(torch.randn(heads, 80), torch.randint(40, [rows])),
    )
    with backend(name), threads(2):
        remember(store, places, projected[:, heads * size :])
        found = attend(projected[:rows, : heads * size], store, sight, heads, bias=bias if is_biased else None)
    queries, keys, values = projected.unflatten(1, (3, heads, size)).unbind(1)
    for row, length in enumerate(lengths):
        seen = slots[row, :length]
        added = is_biased * bias.table[:, 40 + torch.arange(length) - bias.positions[row]]
        weights = (torch.einsum("hd,thd->ht", queries[row], keys[seen]) / size**0.5 + added).softmax(dim=1)
        torch.testing.assert_close(found[row], torch.einsum("ht,thd->hd", weights, values[seen]).flatten())


def mixture_of(kind, sentences, beam, size, spread):
    count = {"scores": 1, "alone": 1, "ladder": 2}.get(kind, 3)
    terms = [(spread * torch.randn(7, size), torch.randint(7, (sentences, beam))) for _ in range(count)]
    ladder = torch.tensor([[1, step / 10] for step in range(int(torch.randint(2, 12, ())))])
    scales = {
        "scores": None,
        "alone": torch.ones(sentences, 1, 1),
        "static": torch.randn(sentences, 1, 3),
        "points": torch.randn(sentences, 5, 3),
        "ladder": ladder.expand(sentences, -1, -1),
    }[kind]
    barred = torch.zeros(size).index_fill(0, torch.tensor([0, 3]), -torch.inf)
    return Mixture(terms, scales, None if count == 1 else barred, kind == "ladder"), barred


KINDS = ["scores", "alone", "static", "points", "ladder"]


@pytest.mark.parametrize("kind", KINDS)
@given(st.integers(1, 4), st.integers(1, 5), st.integers(5, 90), st.sampled_from([1, 5, 12, 60]), both, seeds)
def test_the_best_extensions(kind, sentences, beam, size, spread, name, _):
    mixture, barred = mixture_of(kind, sentences, beam, size, spread)
    going_on, ending = (-9 * torch.rand(2, sentences, beam)).masked_fill(
        torch.rand(2, sentences, beam) < 0.3, -torch.inf
    )
    with backend(name), threads(2):
        total, rows, tokens = best_extensions(mixture, barred, going_on, ending, eos=2)

    scores = torch.stack([logits[places] for logits, places in mixture.terms]).double()
    if mixture.scales is not None:
        mixed = torch.einsum("gpt,tgkv->pgkv", mixture.scales.double(), scores)
        scores = (mixed if mixture.outside is None else mixed + barred).log_softmax(dim=-1)
    expected = (
        scores.amax(dim=0) + barred + torch.where(torch.arange(size) == 2, ending[..., None], going_on[..., None])
    )
    close = {"atol": 1e-5 * (1 + 2 * spread), "rtol": 1e-6}
    torch.testing.assert_close(total.double(), expected.flatten(1).topk(2 * beam).values, **close)
    named = expected[torch.arange(sentences)[:, None], rows, tokens]
    torch.testing.assert_close(total.double()[total.isfinite()], named[total.isfinite()], **close)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("place", [1, 16, 36])
def test_nan_in_any_term_is_an_error(kind, place):
    for term in (0, -1):
        mixture, barred = mixture_of(kind, 1, 1, 37, 1)
        mixture.terms[term][0][:, place] = torch.nan
        with pytest.raises(UserError, match="NaN"):
            best_extensions(mixture, barred, torch.zeros(1, 1), torch.zeros(1, 1), eos=2)
