package model

// Greeting is a part that holds nobody's data, for a test of the connection: servers refuse an empty message.
func Greeting() Part { return Part{label: "Message", body: "Hello."} }
