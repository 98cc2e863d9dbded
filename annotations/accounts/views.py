from collections.abc import Sequence

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, EVERYONE, PUBLIC, allow, signed_in
from annotations.accounts.forms import PasswordForm, PersonForm, ResetForm, TokenForm
from annotations.accounts.links import issue_link, link_owner, links_are_local, spend_link
from annotations.accounts.mail import email_invitations, email_reset_link
from annotations.accounts.models import AuditEntry, Role, User
from annotations.accounts.people import add_person, change_person
from annotations.accounts.tokens import create_token
from annotations.errors import Refusal


@allow(PUBLIC)
@never_cache
def link(request: HttpRequest, token: str) -> HttpResponse:
    # Mail scanners follow links, so only a POST spends one.
    if request.method == "POST" and (user := spend_link(token)):
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect("welcome:home")
    owner = link_owner(token)
    if not owner and request.user.is_authenticated:
        messages.info(request, f"That link no longer works, but you are still signed in as {request.user}.")
        return redirect("welcome:home")
    return render(request, "accounts/link.html", {"owner": owner}, status=200 if owner else 410)


@allow(PUBLIC)
def reset(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None)
    if settings.SENDS_EMAIL and form.is_valid():
        email_reset_link(name=form.cleaned_data["email"])
        messages.success(request, "If that address has an account, a sign-in link is on its way.")
        return redirect("accounts:sign_in")
    return render(request, "accounts/reset.html", {"form": form, "sends_email": settings.SENDS_EMAIL})


@allow(EVERYONE)
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, action, secret = signed_in(request), request.POST.get("action"), None
    password_form = PasswordForm(user, request.POST if action == "password" else None)
    token_form = TokenForm(request.POST if action == "token" else None)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, f"Your password is set. Sign in as “{user}” on any device.")
        return redirect("welcome:home")
    if token_form.is_valid():
        _, secret = create_token(user=user, name=token_form.cleaned_data["name"])
    context = {"password_form": password_form, "token_form": token_form, "secret": secret}
    return render(request, "accounts/account.html", context)


@allow(EVERYONE)
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, pk=pk).delete()
    messages.success(request, "The token is revoked.")
    return redirect("accounts:account")


@allow(ADMINS)
def people(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.is_valid():
        user = add_person(**form.cleaned_data, must_be_new=True)
        return show_links(request, [(user, issue_link(user=user))], back=request.path)
    context = {
        "form": form,
        "people": User.objects.order_by("-is_active", "username"),
        "roles": Role.choices,
        "entries": AuditEntry.objects.select_related("user").order_by("-pk")[:50],
    }
    return render(request, "accounts/people.html", context)


@allow(ADMINS)
@require_POST
def person(request: HttpRequest, pk: int) -> HttpResponse:
    user, action = get_object_or_404(User, pk=pk), request.POST.get("action")
    if action == "link":
        return show_links(request, [(user, issue_link(user=user))], back=reverse("accounts:people"))
    role = request.POST.get("role", user.role)
    if role not in Role.values:
        raise Refusal("Choose admin, researcher or rater.")
    is_active = {"activate": True, "deactivate": False}.get(action or "", user.is_active)
    change_person(user=user, role=role, is_active=is_active, by=signed_in(request))
    return redirect("accounts:people")


def show_links(request: HttpRequest, links: Sequence[tuple[User, str | None]], *, back: str) -> HttpResponse:
    context = {"links": links, "emailed": email_invitations(links), "local": links_are_local(), "back": back}
    response = render(request, "accounts/links.html", context)
    response["Cache-Control"] = "no-store"
    return response
