"""The machinery that all kinds of label share: their base class, recording and API forms."""
