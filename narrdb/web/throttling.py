"""Keep one user's script from taking the server from everybody else."""

from django.conf import settings
from rest_framework.throttling import UserRateThrottle


class PerMinute(UserRateThrottle):
    def get_rate(self) -> str:
        return f"{settings.NARRDB_API_RATE}/minute"
