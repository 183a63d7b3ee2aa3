"""The paper's sources as small archives in their true layouts, and the config that points the paper's at them.

IWSLT's validation sets, MT-GenEval and ContraPro's records are the genuine files. The rest holds other real text.
"""

import hashlib
import json
import lzma
from itertools import cycle, groupby, islice

import yaml

import layouts
from packing import tgz, zipped
from support import ROOT

LOGIN = {"NEWSCRAWL_USER": "reader", "NEWSCRAWL_PASSWORD": "open-sesame"}
PAPER = yaml.safe_load((ROOT / "config.yaml").read_text())


def _newstest(real, year):
    rows = [row.split("\t") for row in (real / f"newstest/newstest{year}.en-de.tsv").read_text().split("\n")[1:-1]]
    return [[tuple(row[2:]) for row in document] for _, document in groupby(rows, key=lambda row: row[0])]


def _ntrex(real, language):
    def read(pattern):
        return next((real / "ntrex").rglob(pattern)).read_text().split("\n")[:-1]

    rows = zip(read("DOCUMENT_IDS*"), read("*src.eng*"), read(f"*ref.{language}*"), strict=True)
    return [[row[1:] for row in document][:6] for _, document in groupby(rows, key=lambda row: row[0])]


def _subtitles(real, talk):
    """Enough films for the paper's ids, and those that some of ContraPro's records point into."""
    pairs, films = cycle(pair for document in talk for pair in document), {}
    testsets = PAPER["task_settings"]["subtitles"]["testsets"]
    for name in ("valid", "test"):
        for year, rank in (identifier.split("/") for identifier in testsets[name]["documents"]):
            for number in range(1, int(rank) + 1):
                films.setdefault(f"{year}/{number}/1", [("Yes.", "Ja.")])
            films[f"{year}/{rank}/1"] = [*islice(pairs, 2), ("It is.", f"Film {rank}.")]
    records = json.loads((real / "contrapro/contrapro_synonym_subset.json").read_text())
    items = [item for item in records if 2 < item["segment id"] < 30 and item["document id"] < "1995"][:12]
    for item in items:
        film = films.setdefault(item["document id"].removesuffix(".de").replace("_", "/"), list(islice(pairs, 30)))
        film[item["segment id"] - 1] = (item["src segment"], item["ref segment"])
    films |= {f"2018/{number}/1": document for number, document in enumerate(talk[20:])}
    # The monolingual side has the same films, a test film in another subtitle file, and a broken file.
    german = {name: film for name, film in films.items() if len(film) > 1} | {"2002/40/2": [("Anders gesagt.",)]}
    raw = {f"OpenSubtitles/raw/de/{name}.xml": layouts.opus_xml(film) for name, film in german.items()}
    return {
        "opensubtitles_parallel": zipped(
            {"README": "", **layouts.moses(dict(sorted(films.items(), key=lambda film: film[0][:4])))}
        ),
        "opensubtitles_mono": zipped({**raw, "OpenSubtitles/raw/de/2018/0/0.xml": "<document><s>"}),
        "contrapro": json.dumps(items).encode(),
    }


def _ted(real):
    talks, folder = _ntrex(real, "ita"), "DeEnItNlRo-DeEnItNlRo"
    training = {
        f"{folder}/train.tags.en-it.{end}": layouts.train_tags(talks[2:], n) for n, end in enumerate(["en", "it"])
    }
    genuine = {f"{folder}/{file.name}": file.read_bytes() for file in sorted((real / "iwslt17" / folder).iterdir())}
    tests = {}
    for side, (a, b) in enumerate([("en", "it"), ("it", "en")]):
        inner = {f"{a}-{b}/IWSLT17.TED.tst2017.mltlng.{a}-{b}.{a}.xml": layouts.iwslt_xml(talks[:2], side)}
        tests[f"2017-01-mted-test/texts/{a}/{b}/{a}-{b}.tgz"] = tgz(inner)
    sittings = {}
    for file in sorted((real / "europarl-it").iterdir()):
        sentences = [(line,) for line in lzma.decompress(file.read_bytes()).decode().split("\n")[:20]]
        sittings[f"Europarl/raw/it/{file.name.split('.')[0]}.xml"] = layouts.opus_xml(sentences)
    return {"iwslt17": tgz(training | genuine), "iwslt17_test": tgz(tests), "europarl": zipped(sittings)}


def _files(real):
    news, files = _ntrex(real, "deu"), {}
    for year in (15, 18):
        documents = _newstest(real, 2000 + year)
        names = [f"test/newstest20{year}-ende-{end}.sgm" for end in ("src.en", "ref.de")]
        files[f"wmt{year}"] = tgz({name: layouts.sgml(documents, side) for side, name in enumerate(names)})
    for number, year in enumerate(range(2011, 2015)):
        files[f"newscrawl_{year}"] = layouts.newscrawl(news[80 + 10 * number :][:10])

    def tsv(documents):
        return layouts.lines(f"{n}\t{en}\t{de}" for n, document in enumerate(documents) for en, de in document).encode()

    return (
        files
        | _subtitles(real, news)
        | _ted(real)
        | {
            "news_commentary": layouts.news_commentary(news[:80]),
            "paracrawl": layouts.paracrawl(news[:60]),
            "ecommerce_parallel": tsv(news[60:80]),
            "ecommerce_mono": "".join(layouts.lines(de for _, de in d) + "\n" for d in news[80:110]).encode(),
            "ecommerce_valid": tsv(news[110:112]),
            "ecommerce_test": tsv(news[112:114]),
        }
    )


def _sizes():
    recipe = {"layers": 1, "width": 16, "feed_forward": 16, "heads": 2, "batch": 1024, "updates": 4, "warmup": 2}
    task = {
        "held_out": 2,
        "shard_examples": 400,
        "vocabulary": {"size": 600},
        "recipes": {"tm": recipe, "lm": recipe},
        "back_translation": {"max_sentences": 60, "shards": 2},
    }
    tasks = {}
    for name, paper in PAPER["task_settings"].items():
        testsets = {testset: {"sample": 2 if testset in ("valid", "test") else 12} for testset in paper["testsets"]}
        if name == "subtitles":
            testsets |= {"valid": {}, "test": {}}
        elif name == "ted":
            testsets["valid"] = {"skip": 4, "take": 1}  # its shortest talk
        if name != "news" and "pronouns" in testsets:
            testsets["pronouns"]["shards"] = 1
        tasks[name] = {**task, "testsets": testsets}
    grid, fitting = {"tm": [0.5, 1], "lm": [0, 0.3, 0.6], "ilm": [0, 0.3]}, {"updates": 2, "batch": 256}
    tuning = {"grid": grid, "on_the_fly_unrestricted": grid, "shards": 2, "merging_documents": 10}
    return {
        "task_settings": tasks,
        "decoding": {"beam": 2, "max_length_ratio": 0, "max_length_extra": 4},
        "tuning": tuning | dict.fromkeys(["learning", "merging_module", "mini_self_attention"], fitting),
    }


def publish(real, server):
    """Put the sources on the server, and give what must be laid over the paper's config."""
    files, data = _files(real), {}
    for name, entry in PAPER["data"].items():
        file_name = entry.get("name") or entry.get("url", f"{name}.txt").rsplit("/", 1)[-1]
        content = files.get(name) or (real / "mt-geneval" / file_name).read_bytes()
        (server.folder / name).mkdir()
        (server.folder / name / file_name).write_bytes(content)
        data[name] = {"url": f"{server.url}/{name}/{file_name}"}
        if name in files:  # whatever the paper's config verifies of that URL is verified of this one
            known = {"size": len(content)} | {
                kind: hashlib.new(kind, content).hexdigest() for kind in ("sha256", "md5")
            }
            data[name] |= {kind: value for kind, value in known.items() if kind in entry}
    server.logins["/newscrawl"] = ":".join(LOGIN.values()).encode()
    return {"data": data, **_sizes()}
