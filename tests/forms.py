"""Read a page's form as a browser would send it."""

import lxml.html
from django.utils.datastructures import MultiValueDict


def fields_of(response, having):
    """The values of the first form that has a control with this name, as lists."""
    forms = lxml.html.fromstring(response.text).forms
    form = next(one for one in forms if one.xpath(".//*[@name=$name]", name=having))
    values = MultiValueDict()
    for name, value in form.form_values():
        values.appendlist(name, value)
    return dict(values.lists())
