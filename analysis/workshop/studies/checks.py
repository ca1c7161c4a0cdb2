"""Every check of a study's test."""

from analysis.workshop.studies import arcs, groups, networks, shapes
from analysis.workshop.studies.trials import Check

CHECKS: tuple[Check, ...] = (*groups.CHECKS, *arcs.CHECKS, *shapes.CHECKS, *networks.CHECKS)
