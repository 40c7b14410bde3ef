"""Code that behaves differently in debug and release builds."""
