from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm

from annotations.accounts.models import Role
from annotations.accounts.people import MAX_NAME


class SignInForm(AuthenticationForm):
    username = forms.CharField(label="Name or email", max_length=MAX_NAME)
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match an account.",
    }


class PasswordForm(SetPasswordForm):
    new_password1, new_password2 = SetPasswordForm.create_password_fields("New password", "The same again")
    new_password1.help_text = "At least 10 characters."
    new_password2.help_text = ""


class PersonForm(forms.Form):
    name = forms.CharField(label="Name or email", max_length=MAX_NAME)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.RATER)


class TokenForm(forms.Form):
    name = forms.CharField(label="What is the token for?", max_length=100)


class ResetForm(forms.Form):
    email = forms.EmailField(max_length=MAX_NAME)
