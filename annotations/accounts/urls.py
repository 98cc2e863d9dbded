from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotations.accounts import views
from annotations.accounts.access import PUBLIC, allow
from annotations.accounts.forms import SignInForm

sign_in = LoginView.as_view(template_name="accounts/sign_in.html", authentication_form=SignInForm)

app_name = "accounts"
urlpatterns = [
    path("sign-in/", allow(PUBLIC)(sign_in), name="sign_in"),
    path("sign-in/reset/", views.reset, name="reset"),
    path("sign-in/<str:token>/", views.link, name="link"),
    path("sign-out/", allow(PUBLIC)(LogoutView.as_view()), name="sign_out"),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.person, name="person"),
]
