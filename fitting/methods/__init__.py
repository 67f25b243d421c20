"""Methods: small frozen settings objects, each of which turns `Data` into a `Fit`."""
