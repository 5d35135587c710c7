package main

type bankCmd struct{}
