"""Sets up markdown-it-py, so that each inline token tells how it was written."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from docfuse.formats.plumbing import limits

_Rule = Callable[[StateInline, bool], bool]
# The plugin's own rule for these takes quadratic time on a row of "[^".
_FOOTNOTE = re.compile(r"\[\^[^\s\]]{1,200}\]")
# A tag of Jekyll or Hugo, such as {{ site.name }}, or the name of an emoji.
_TEMPLATE_TAG = re.compile(r"\{\{[^{}]{1,500}\}\}|\{%[^{}]{1,500}%\}|(?<![\w:]):[a-z+][\w+-]{0,40}:(?![\w:])")
_DIRECTIVE = re.compile(r":::|(?:\{\{[<%][^{}]*\}\}|\{%[^{}]*%\}|\{:[^{}]*\}|\[TOC\]|\[\[_?(?i:toc)_?\]\])\s*$")


def _with_source(rule: _Rule) -> _Rule:
    """Note a rule's source on its last token. For a link or image, also note its label and what follows that."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent and len(state.tokens) > count:
            meta = state.tokens[-1].meta
            meta["source"] = state.src[start : state.pos]
            if state.src[start] in "![":
                bracket = state.src.index("[", start)
                end = state.md.helpers.parseLinkLabel(state, bracket)
                meta["label"], meta["target"] = state.src[bracket + 1 : end], state.src[end + 1 : state.pos]
        return True

    return noting


def _literal(kind: str, pattern: re.Pattern[str]) -> _Rule:
    """A rule that makes one token of what the pattern matches."""

    def rule(state: StateInline, silent: bool) -> bool:
        if not (found := pattern.match(state.src, state.pos, state.posMax)):
            return False
        if not silent:
            state.push(kind, "", 0).content = found[0]
        state.pos = found.end()
        return True

    return rule


def _directive(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Skip a line that only instructs a site generator, such as `::: note`."""
    if state.is_code_block(line) or not _DIRECTIVE.match(
        state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line]
    ):
        return False
    if not silent:
        state.line = line + 1
    return True


@cache
def parser() -> MarkdownIt:
    options = {"tasklists": True, "alerts": True, "strikethrough_single_tilde": True, "inline_definitions": True}
    # Past `maxNesting` the parser silently skips text, so it lies beyond the depth that is refused.
    found = MarkdownIt("commonmark", {**options, "maxNesting": limits.XML_DEPTH + 3})
    found.enable(["table", "strikethrough"]).disable("text_join")
    found.use(footnote_plugin, inline=False, move_to_end=False).use(admon_plugin)
    found.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_blank_lines=False, double_inline=True)
    found.validateLink = lambda url: True  # type: ignore[method-assign]
    rules = {"backticks": rules_inline.backtick, "link": rules_inline.link, "image": rules_inline.image}
    for name, rule in {**rules, "autolink": rules_inline.autolink, "escape": rules_inline.escape}.items():
        found.inline.ruler.at(name, _with_source(rule))
    found.inline.ruler.at("footnote_ref", _literal("footnote_ref", _FOOTNOTE))
    found.inline.ruler.push("template_tag", _literal("template_tag", _TEMPLATE_TAG))
    found.block.ruler.before("lheading", "directive", _directive, {"alt": ["paragraph"]})
    return found


def is_text(token: Token) -> bool:
    return token.type in ("text", "text_special")


def source_of(token: Token) -> str:
    """How a token was written. A link's source is divided between its two tokens."""
    if token.type == "link_open":
        return "<" if token.markup == "autolink" else "["
    if token.type == "link_close":
        return ">" if token.markup == "autolink" else f"]{token.meta['target']}"
    if token.type.startswith("math_inline"):
        return token.markup + token.content + token.markup
    if token.type in ("text", "html_inline", "template_tag", "footnote_ref"):
        return token.content
    if token.type == "hardbreak":
        return "\\\n" if token.meta else "  \n"
    return "\n" if token.type == "softbreak" else token.meta.get("source", token.markup)


def shape_of(tokens: Iterable[Token]) -> str:
    """The text with the kind of each mark. Two spellings with the same shape mean the same."""
    return "".join(x.content if is_text(x) or x.type == "template_tag" else f"\0{x.type}\0" for x in tokens)
