"""The sample programs that users copy."""
