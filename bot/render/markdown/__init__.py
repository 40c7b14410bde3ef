"""Markdown: a whole report, and the comments that are posted on a pull request."""

from bot.render.markdown.inert import code_span, fenced, inert, table
from bot.render.markdown.page import Page, Section, SourceLink
from bot.render.markdown.summary import render_markdown

__all__ = ["Page", "Section", "SourceLink", "code_span", "fenced", "inert", "render_markdown", "table"]
