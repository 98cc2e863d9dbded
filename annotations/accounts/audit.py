"""The record of who changed or deleted what."""

from annotations.accounts.models import AuditEntry, User


def audit(user: User | None, action: str) -> None:
    AuditEntry.objects.create(user=user, action=action)
