"""Reports for a reviewer or a program. `docs/ci.md` describes them."""
