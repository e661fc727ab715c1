from tracking.extraction import extract as extraction


def extract(spans, **options):
    """The only query of a trace."""
    [found] = extraction.extract(spans, **options)
    if isinstance(found, Exception):
        raise found
    return found
