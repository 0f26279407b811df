package effect

import (
	"bytes"
	"encoding/xml"
)

// namesInXML returns the operations in the body of a SOAP envelope or an XML-RPC call.
func namesInXML(r *Request) names {
	if !bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("<")) {
		return nil
	}
	var document struct {
		XMLName     xml.Name
		MethodNames []string `xml:"methodName"`
		Body        struct {
			Calls []struct{ XMLName xml.Name } `xml:",any"`
		}
	}
	if xml.Unmarshal(r.Body, &document) != nil {
		return names{{protocol: "soap"}} // a name that cannot be read
	}
	var all names
	for _, method := range document.MethodNames {
		all = append(all, name{text: method, protocol: "xml-rpc"})
	}
	for _, call := range document.Body.Calls {
		all = append(all, name{text: call.XMLName.Local, protocol: "soap"})
	}
	return all
}
