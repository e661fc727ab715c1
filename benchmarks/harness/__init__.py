"""What the benchmarks share: servers on loopback, data and traffic for them, measures and a report."""
