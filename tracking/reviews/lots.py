from django.db.models import BigIntegerField, Func


class Lot(Func):
    """A query's place in the review queue: its id, scrambled. An index holds this, so it must never change.

    Cubing permutes the numbers below this prime, and unlike a product it cannot fall into step with traffic that
    repeats. The numbers are written out, since SQLite matches no index to an expression with parameters.
    """

    _prime = 2_147_483_579
    _spread = f"((%(expressions)s %%%% {_prime} * 1327217884 + 506952113) %%%% {_prime})"
    template = f"({_spread} * {_spread} %%%% {_prime} * {_spread} %%%% {_prime})"
    output_field = BigIntegerField()
