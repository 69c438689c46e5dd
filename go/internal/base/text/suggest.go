package text

import (
	"slices"
	"strings"
)

// longestCompared bounds the work for a word that is no typo.
const longestCompared = 60

// Suggest is the sentence that follows "x is unknown".
func Suggest(word string, known []string) string {
	if match := Closest(word, known); match != "" {
		return "Did you mean " + match + "?"
	}

	return "Known: " + strings.Join(slices.Sorted(slices.Values(known)), ", ") + "."
}

// Closest is the known word that a typo most likely stood for, or empty.
func Closest(word string, known []string) string {
	word = strings.ToLower(word[:min(len(word), longestCompared)])
	best, least := "", max(2, len(word)/3)+1

	for _, candidate := range known {
		if distance := editDistance(word, strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}

	if best != "" || len(word) < 4 {
		return best
	}

	for _, candidate := range known {
		if strings.Contains(candidate, word) || strings.Contains(word, candidate) {
			return candidate
		}
	}

	return ""
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}

	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1

		for j := range len(b) {
			substitution := diagonal
			if a[i] != b[j] {
				substitution++
			}

			diagonal = row[j+1]
			row[j+1] = min(substitution, row[j]+1, row[j+1]+1)
		}
	}

	return row[len(b)]
}
