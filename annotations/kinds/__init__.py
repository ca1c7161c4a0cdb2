"""One module for each kind of label, named after its value in `Label.Kind`.

A module holds the actions that record the kind, and as `KIND` an instance of
`annotations.labelling.kind.LabelKind`, which tells the general machinery everything else.
"""
