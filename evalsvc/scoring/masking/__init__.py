"""Replaces personal data in text with placeholders."""

KINDS = ("email", "phone", "card", "iban", "ip")
