import js from '@eslint/js';

export default [
  js.configs.recommended,
  {
    // scripts/lint runs once for classic scripts and once for modules.
    languageOptions: { sourceType: process.env.SOURCE_TYPE },
    rules: {
      // The scripts of a folder share one scope, and only tsc sees them together.
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local', argsIgnorePattern: '^_' }],
      eqeqeq: ['error', 'smart'],
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-syntax': ['error', {
        selector: 'AssignmentExpression[left.property.name=/^(inner|outer)HTML$/]',
        message: 'Page text must stay text: build nodes or set textContent.',
      }],
    },
  },
];
