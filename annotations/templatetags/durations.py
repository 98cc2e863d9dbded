from django import template

register = template.Library()


@register.filter
def duration(seconds: float) -> str:
    """A length of time, no more exact than an estimate deserves."""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:,.1f} h"
