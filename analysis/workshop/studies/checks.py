"""Every check of a study's test."""

from analysis.workshop.studies import groups, networks, shapes
from analysis.workshop.studies.trials import Check

CHECKS: tuple[Check, ...] = (*groups.CHECKS, *shapes.CHECKS, *networks.CHECKS)
