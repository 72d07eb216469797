"""Parsing of untrusted XML. A DTD is never loaded, and entity definitions are rejected."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from rhema.errors import InputError


def parse_xml(content: str | bytes) -> Element:
    try:
        return ElementTree.fromstring(content.lstrip())
    except DefusedXmlException as error:
        raise InputError("file.xml_entities") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError("file.invalid_xml", cause=str(error)) from error


def get_local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def get_attribute(element: Element, local_name: str) -> str | None:
    """Return the attribute `local_name`, in any namespace."""
    return next((value for name, value in element.items() if name.rpartition("}")[2] == local_name), None)
