import unicodedata

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    RESEARCHER = "researcher"
    RATER = "rater"


def username_for(name: str) -> str:
    """People type their name or address in any letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=username_for(username or ""))


class User(AbstractBaseUser):
    name = models.CharField(max_length=150, help_text="A name or an email address, as it was typed.")
    username = models.CharField(max_length=150, unique=True)
    role = models.CharField(max_length=16, choices=Role, default=Role.RATER)
    is_active = models.BooleanField(default=True)
    link_serial = models.PositiveIntegerField(default=0, help_text="Only the newest sign-in link works.")
    reset_sent_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    USERNAME_FIELD = "username"
    objects = UserManager()

    def __str__(self) -> str:
        return self.name

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def sees_results(self) -> bool:
        return self.role != Role.RATER


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class AuditEntry(models.Model):
    """Who did something that changes or removes results."""

    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
