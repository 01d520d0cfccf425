module github.com/subtend/subtend

go 1.26.0

require (
	github.com/tphakala/simd v1.16.0
	golang.org/x/sys v0.50.0
	gonum.org/v1/gonum v0.18.0
)
