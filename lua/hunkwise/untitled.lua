-- Gives a URI to a buffer without a name, as from `git diff | nvim -`. Neovim would call each
-- such buffer `file://`, and lose its diagnostics and jumps.
local M = {}

---@param buf integer
function M.name(buf)
  if vim.api.nvim_buf_get_name(buf) ~= "" then
    return
  end
  local uri = ("untitled://%d"):format(buf)
  vim.api.nvim_buf_set_name(buf, uri)
  -- As with any new buffer, the first `:write FILE` names it.
  vim.api.nvim_create_autocmd("BufWritePost", {
    buffer = buf,
    once = true,
    callback = function(event)
      if vim.api.nvim_buf_get_name(buf) == uri then
        vim.api.nvim_buf_set_name(buf, event.match)
        vim.cmd("silent noautocmd write!") -- Or the next :write would refuse, with E13.
      end
    end,
  })
end

return M
