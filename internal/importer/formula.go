package importer

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// checkFormulas stops at a formula that was saved without its value, as scripts write them. It reads
// the sheet's XML, since the library gives "" for that and for a formula whose value is empty text.
func checkFormulas(file, sheet string) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	err = errors.Join(
		withPart(archive, "workbook.xml", func(d *xml.Decoder) error { return d.Decode(&book) }),
		withPart(archive, "workbook.xml.rels", func(d *xml.Decoder) error { return d.Decode(&links) }))
	for _, s := range book.Sheets {
		for _, link := range links.Relationship {
			if s.Name == sheet && s.ID == link.ID {
				return withPart(archive, path.Base(link.Target), findUnsaved)
			}
		}
	}
	return err
}

func withPart(archive *zip.ReadCloser, name string, use func(*xml.Decoder) error) error {
	for _, f := range archive.File {
		if strings.EqualFold(path.Base(f.Name), name) {
			part, err := f.Open()
			if err != nil {
				return err
			}
			return errors.Join(use(xml.NewDecoder(part)), part.Close())
		}
	}
	return nil
}

func findUnsaved(d *xml.Decoder) error {
	var cell xml.StartElement
	var formula, saved, inValue bool
	for {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			switch t.Name.Local {
			case "c":
				cell, formula, saved = t, false, false
			case "f":
				formula = true
			case "v", "is": // only text can be saved as empty
				inValue, saved = true, attribute(cell, "t") == "str" || t.Name.Local == "is"
			}
		case xml.CharData:
			saved = saved || inValue
		case xml.EndElement:
			if inValue = false; t.Name.Local == "c" && formula && !saved {
				return fmt.Errorf("the formula in cell %s has no saved value; open the workbook in Excel or LibreOffice and save it again", attribute(cell, "r"))
			}
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
