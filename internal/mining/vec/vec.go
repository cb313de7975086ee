// Package vec is arithmetic on dense vectors, with the processor's vector
// instructions. The last bits of a result may differ between kinds of processor.
package vec

import "github.com/tphakala/simd/f32"

// Padded rounds a length up to whole registers. What is left over is worked through one number at a time, which can take longer than all the rest.
func Padded(length int) int { return (length + 15) &^ 15 }

// These change v.

func Add(v, w []float32)                            { f32.Add(v, v, w) }
func AddScalar(v []float32, x float32)              { f32.AddScalar(v, v, x) }
func AddScaled(v []float32, x float32, w []float32) { f32.AddScaled(v, x, w) }
func Scale(v []float32, x float32)                  { f32.Scale(v, v, x) }
func Div(v, w []float32)                            { f32.Div(v, v, w) }
func Sqrt(v []float32)                              { f32.Sqrt(v, v) }
func Mul(v, w []float32)                            { f32.Mul(v, v, w) }
func MulAdd(v, factors, terms []float32)            { f32.FMA(v, v, factors, terms) }
func Clamp(v []float32, low, high float32)          { f32.Clamp(v, v, low, high) }
func Exp(v []float32)                               { f32.ExpInPlace(v) }
func Log(v []float32)                               { f32.LogInPlace(v) }
func ReLU(v []float32)                              { f32.ReLUInPlace(v) }
func Sigmoid(v []float32)                           { f32.SigmoidInPlace(v) }

// SetScaled sets v to x times w.
func SetScaled(v []float32, x float32, w []float32) { f32.Scale(v, w, x) }

// These only read.

func Sum(v []float32) float32    { return f32.Sum(v) }
func Max(v []float32) float32    { return f32.Max(v) }
func Dot(v, w []float32) float32 { return f32.DotProduct(v, w) }

// MatVec sets out to the product of a matrix, whose rows lie end to end, and v.
func MatVec(out, matrix, v []float32) {
	f32.DotProductStrided(out, matrix, v, len(out), len(v), len(v))
}
