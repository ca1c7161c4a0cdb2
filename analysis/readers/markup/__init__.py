"""Readers for prose in markup: HTML, EPUB, TEI, DOCX and Markdown."""
