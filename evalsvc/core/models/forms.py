"""What the pages remember of a form that was sent."""

from django.db import models


class Submission(models.Model):
    """A form that was sent, kept so that a repeat of it changes nothing. See `web/repeats.py`."""

    digest = models.CharField(max_length=64, primary_key=True)
    place = models.CharField(max_length=64, db_index=True, help_text="A digest of the session and the address.")
    form = models.CharField(max_length=64, db_index=True, help_text="A digest of those and the page's token.")
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
    location = models.TextField(blank=True, help_text="The page that it led to. Empty until it is answered.")
    sealed_reply = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.digest
