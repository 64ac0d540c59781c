"""One identity for each person, place and organisation: `mentions` feeds it, and `editing` overrules it."""
