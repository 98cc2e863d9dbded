from typing import Any

from django import forms

from annotations.catalogue.models import Batch, Catalogue, TextKind

FIELD_LABELS = {
    "title": "Title",
    "id": "Id",
    "brand": "Brand",
    "category": "Category",
    "image": "Image",
    "description": "Description",
    "group": "Variant group",
}
ENCODINGS = {
    "": "Find out",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "mac_roman": "Mac Roman",
}


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Product file",
        required=False,
        allow_empty_file=True,
        help_text="An export from Shopify, WooCommerce, Merchant Center or Meta, or any CSV, spreadsheet, JSON or XML "
        "with a title column. It may be in a ZIP with its images.",
    )
    url = forms.CharField(label="Or a link to the feed", required=False, max_length=2_000, widget=forms.URLInput)
    images = forms.FileField(
        label="Images (optional)",
        required=False,
        help_text="A ZIP, if the file names its images and does not link to them.",
        widget=forms.FileInput({"accept": ".zip"}),
    )
    catalogue = forms.ModelChoiceField(
        Catalogue.objects.filter(is_sample=False).order_by("name"),
        required=False,
        empty_label="A new catalogue",
        help_text="A catalogue is one shop. Upload into it again to see what is new, changed and gone.",
    )
    catalogue_name = forms.CharField(label="Name of the new catalogue (optional)", required=False, max_length=200)


class ReadingForm(forms.Form):
    """The preview's corrections. It shows what was read, and keeps as a choice only what the admin changes."""

    def __init__(self, batch: Batch, *args: Any) -> None:
        super().__init__(*args)
        self.batch = batch
        preview = batch.preview
        columns = [("", "None"), *((header, header) for header in preview["headers"])]
        kind = preview.get("kind") or batch.choices.get("kind") or batch.catalogue.kind
        self.fields["kind"] = forms.ChoiceField(label="The file holds", choices=TextKind, initial=kind)
        if len(preview["sheets"]) > 1:
            sheets = [(name, name) for name in preview["sheets"]]
            self.fields["sheet"] = forms.ChoiceField(choices=sheets, initial=preview["sheet"], required=False)
        for name, label in FIELD_LABELS.items() if preview["headers"] else ():
            initial = preview["mapping"].get(name, "")
            self.fields[name] = forms.ChoiceField(label=label, choices=columns, initial=initial, required=False)
        if not preview["sheets"]:
            encoding = batch.choices.get("encoding", "")
            self.fields["encoding"] = forms.ChoiceField(
                label="Text encoding", choices={encoding: encoding} | ENCODINGS, initial=encoding, required=False
            )
        self.fields["taxonomy"] = forms.FileField(
            label="Google's taxonomy",
            required=False,
            help_text="In use. A new file replaces it." if batch.taxonomy else "Turns category numbers into names.",
        )

    def chosen(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data if name != "taxonomy"}
        columns = {name: changed.pop(name) for name in FIELD_LABELS if name in changed}
        mapping = self.batch.choices.get("mapping", {}) | columns
        if "sheet" in changed:  # the columns on the page were those of the other sheet
            mapping = {}
        if "encoding" in changed:  # headers beyond ASCII now read differently
            mapping = {name: column for name, column in mapping.items() if column.isascii()}
        return self.batch.choices | changed | {"mapping": mapping}
