"""Tests, intervals and folds whose unit is the author. Every study's inference goes through it."""
