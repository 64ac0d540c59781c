from django.contrib.auth.views import LogoutView
from django.urls import path

from newsreel.web.access.account import account
from newsreel.web.access.health import health
from newsreel.web.access.login import Login

urlpatterns = [
    path("login/", Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("account/", account, name="account"),
    path("health", health, name="health"),
]
