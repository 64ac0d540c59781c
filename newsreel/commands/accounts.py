"""Implements the commands `user` and `token`."""

import sys
from argparse import Namespace
from getpass import getpass

from django.contrib.auth.models import User

from newsreel.accounts import BadAccount, account_named, make_token, role_of, save_account


def user(arguments: Namespace) -> None:
    role_alone = arguments.role and User.objects.filter(username=arguments.name).exists()
    account = save_account(arguments.name, arguments.role or "", "" if role_alone else _password())
    print(account.username, role_of(account), sep="\t")


def _password() -> str:
    """Reads the password from the terminal or standard input. Other users of the machine could read an argument."""
    password = getpass("Password: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if not password:
        raise BadAccount("No password was given.")
    if sys.stdin.isatty() and getpass("Again: ") != password:
        raise BadAccount("The two passwords differ.")
    return password


def token(arguments: Namespace) -> None:
    print(make_token(account_named(arguments.name), "made on the command line"))
